import type { LoadedImage, OwnImages, RegistryImage, RegistryLogin, Removal, Removed } from '../protocol/registry.ts';
import type { Listeners } from '../timing/listeners.ts';

/** Serves the user's own images to every node of every cluster. Only `load` and `login` bring it into being. */
export interface Registry {
  /** Takes names of the engine's images, and paths of archives. */
  load(images: string[], files: string[]): Promise<LoadedImage[]>;
  login(): Promise<RegistryLogin>;
  list(): Promise<RegistryImage[]>;
  /** Also those that earlier releases stored. */
  overview(): Promise<OwnImages>;
  remove(removal: Removal): Promise<Removed>;
  /** Brings it and the running nodes in line with the rules. Resolves to where `docker push` reaches it, or will. */
  sync(): Promise<string>;
  /** Called after each `login`, which may have started it on another port than `sync` foresaw. */
  starts: Listeners;
  /** Puts an image on a node whose kubelet will not or cannot pull it, if this machine holds it for nodes. */
  offer(clusterId: string, node: string, image: string): Promise<void>;
  /** The cause and the fix, if IAM keeps the node from pulling the image. */
  explainRefusal(clusterId: string, node: string, image: string): Promise<string | undefined>;
}

/** A repository of Artifact Registry, with IAM already applied, so that pulls are judged while the app is closed. */
export interface RepositoryRule {
  /** As in `us-docker.pkg.dev/PROJECT/REPOSITORY`. */
  uri: string;
  /** The names of the nodes that may pull. */
  readers: string[];
  immutableTags: boolean;
}

/** What a runtime has to be given for its registry. */
export interface RegistrySource extends Pick<Registry, 'explainRefusal'> {
  /** The bundled code of the program in front of it. */
  script(): Promise<string>;
  /** The secret from which its password and each node's address are derived. */
  key(): string;
  rules(): Promise<RepositoryRule[]>;
  /** The full names of the images that a load has begun to send, and of which nodes may hold an older copy. */
  loading: { get(): string[]; set(names: string[]): void };
}
