import type { Store } from '../../store/store.ts';
import { deletePolicy } from '../iam/policies.ts';
import { putWithinLimits } from '../shared/limits.ts';
import type { Settings } from './settings.ts';

const REPOSITORIES = 'artifactRepositories';

export interface RepositoryKey {
  project: string;
  location: string;
  repository: string;
}

export interface Repository extends RepositoryKey {
  createTime: string;
  updateTime: string;
  settings: Settings;
}

export function repositoryName({ project, location, repository }: RepositoryKey): string {
  return `projects/${project}/locations/${location}/repositories/${repository}`;
}

/** What its images' names start with. A project such as `example.com:shop` takes two segments. */
export function registryUri({ project, location, repository }: RepositoryKey, format = 'DOCKER'): string {
  return `${location}-${format.toLowerCase()}.pkg.dev/${project.replace(':', '/')}/${repository}`;
}

export function findRepository(store: Store, key: RepositoryKey): Repository | undefined {
  return store.resources.get(REPOSITORIES, repositoryName(key));
}

/** The Docker repository that was made here for `LOCATION-docker.pkg.dev/PROJECT/REPOSITORY/IMAGE`, if any. */
export function repositoryOfImage(store: Store, image: string): Repository | undefined {
  const [, location, domain, project, repository] =
    /^([a-z\d-]+)-docker\.pkg\.dev\/(?:([^/]+\.[^/]+)\/)?([^/]+)\/([^/]+)\/./.exec(image) ?? [];
  if (!location || !project || !repository) return undefined;
  const found = findRepository(store, { project: domain ? `${domain}:${project}` : project, location, repository });
  return found?.settings.format === 'DOCKER' ? found : undefined;
}

/** Of one project's location, or of all. */
export function allRepositories(store: Store, place?: Omit<RepositoryKey, 'repository'>): Repository[] {
  return store.resources.list(REPOSITORIES, place ? repositoryName({ ...place, repository: '' }) : '');
}

export function saveRepository(store: Store, record: Repository): void {
  putWithinLimits(store, REPOSITORIES, repositoryName(record), record);
}

export function removeRepository(store: Store, key: RepositoryKey): void {
  store.transaction(() => {
    store.resources.delete(REPOSITORIES, repositoryName(key));
    deletePolicy(store, repositoryName(key));
  });
}
