/** What identifies a cluster on GKE. */
export interface ClusterKey {
  project: string;
  location: string;
  name: string;
}

const API_ROOT = 'https://container.googleapis.com/v1';

/** Any project exists, whose ID could be one. */
export const PROJECT_ID = /^[\w.:-]{1,100}$/;

export function isZone(location: string): boolean {
  return /-[a-z]$/.test(location);
}

export function regionOf(location: string): string {
  return isZone(location) ? location.slice(0, -2) : location;
}

/** GKE's links and messages say `zones/` for a zone and `locations/` for a region. */
export function locationPath(project: string, location: string): string {
  return `projects/${project}/${isZone(location) ? 'zones' : 'locations'}/${location}`;
}

export function clusterPath(key: ClusterKey): string {
  return `${locationPath(key.project, key.location)}/clusters/${key.name}`;
}

export function poolPath(key: ClusterKey, pool: string): string {
  return `${clusterPath(key)}/nodePools/${pool}`;
}

export function selfLink(path: string): string {
  return `${API_ROOT}/${path}`;
}

/** The name that gcloud gives a cluster's kubeconfig entries. */
export function contextName(key: ClusterKey): string {
  return `gke_${key.project}_${key.location}_${key.name}`;
}

/** A project of the form `example.com:shop` has the pool `shop.example.com.svc.id.goog`. */
export function workloadPoolOf(project: string): string {
  return `${project.split(':').reverse().join('.')}.svc.id.goog`;
}

/** With `locations/` for a zone too, as Google's other APIs name a cluster. */
export function clusterName({ project, location, name }: ClusterKey): string {
  return `projects/${project}/locations/${location}/clusters/${name}`;
}

/** Of a link or a resource's name. */
export function lastSegment(name: string): string {
  return name.slice(name.lastIndexOf('/') + 1);
}
