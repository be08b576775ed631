import type { KubernetesObject } from '@kubernetes/client-node';
import { canonicalJson } from '../../../gke/digest.ts';
import { annotationOf } from '../../../gke/objects.ts';
import { ignoreStatus, type KubernetesApi } from '../../../kube/api.ts';
import { setFinalizer } from '../../../kube/finalizers.ts';
import { objectPath, resource, type Resource } from '../../../kube/resources.ts';
import { KINDS, type Custom, type Kind } from '../../../traffic/inventory.ts';
import { LOCAL_URLS, localUrlsName, localUrlsOf, TERRAFORM_LOCAL_URLS } from '../services/local-urls.ts';

export function resourceOf(kind: Kind): Resource {
  return resource(KINDS[kind].apiVersion, KINDS[kind].plural);
}

/** An object from a list does not say its API version, which an event about it needs. */
export function typed(kind: Kind, { metadata }: KubernetesObject): KubernetesObject {
  return { apiVersion: KINDS[kind].apiVersion, metadata };
}

/** Writes only what differs. A write that meets a newer object is dropped, since that change brings another pass. */
export class Writer {
  readonly #kube: KubernetesApi;

  constructor(kube: KubernetesApi) {
    this.#kube = kube;
  }

  /** Undefined removes an annotation. */
  async annotate(kind: Kind, object: KubernetesObject, wanted: Record<string, string | undefined>): Promise<void> {
    const changes = Object.entries(wanted).filter(([name, value]) => annotationOf(object, name) !== value);
    const annotations = Object.fromEntries(changes.map(([name, value]) => [name, value ?? null]));
    if (changes.length > 0)
      await this.#patch(objectPath(resourceOf(kind), object), { metadata: { uid: object.metadata?.uid, annotations } });
  }

  async localUrls(kind: Kind, object: KubernetesObject, urls: Record<number, string> = {}): Promise<void> {
    const text = Object.keys(urls).length > 0 ? JSON.stringify(urls) : undefined;
    if (localUrlsOf(object) === text) return;
    // The cache drops managedFields, which tell whether it is Terraform's.
    const whole = await this.#kube.get<KubernetesObject>(objectPath(resourceOf(kind), object)).catch(ignoreStatus(404));
    if (!whole) return;
    const name = localUrlsName(whole);
    await this.annotate(kind, whole, { [LOCAL_URLS]: undefined, [TERRAFORM_LOCAL_URLS]: undefined, [name]: text });
  }

  finalizer(kind: Kind, object: KubernetesObject, name: string, wanted: boolean): Promise<void> {
    return setFinalizer(this.#kube, resourceOf(kind), object, name, wanted);
  }

  /** Sets these fields of the status. Undefined removes one. */
  async status(kind: Kind, object: Custom, fields: Record<string, unknown>): Promise<void> {
    const present = (object.status ?? {}) as Record<string, unknown>;
    const changes = Object.entries(fields).filter(
      ([name, value]) => canonicalJson(present[name]) !== canonicalJson(value),
    );
    if (changes.length === 0) return;
    const status = Object.fromEntries(changes.map(([name, value]) => [name, value ?? null]));
    await this.#patch(`${objectPath(resourceOf(kind), object)}/status`, {
      metadata: { resourceVersion: object.metadata?.resourceVersion },
      status,
    });
  }

  async #patch(path: string, body: object): Promise<void> {
    await this.#kube.patch(path, body).catch(ignoreStatus(404, 409));
  }
}
