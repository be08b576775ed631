export const BOUND = 'snapshot.storage.kubernetes.io/volumesnapshot-bound-protection';
export const CONTENT_BOUND = 'snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection';
export const AS_SOURCE = 'snapshot.storage.kubernetes.io/pvc-as-source-protection';
