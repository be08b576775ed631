// Resources travel and rest as canonical proto JSON: enum names, int64 as strings, and presence kept.
export type {
  ClusterJson as Cluster,
  NodeConfigJson as NodeConfig,
  NodePoolJson as NodePool,
  OperationJson as Operation,
  Operation_TypeJson as OperationType,
} from './generated/google/container/v1/cluster_service_pb.ts';
export type {
  ClusterUpdateJson as ClusterUpdate,
  MaintenancePolicyJson as MaintenancePolicy,
  NodePool_UpgradeSettingsJson as UpgradeSettings,
  NodePoolAutoscalingJson as NodePoolAutoscaling,
  ServerConfigJson as ServerConfig,
  TimeWindowJson as TimeWindow,
  UpdateNodePoolRequestJson as NodePoolUpdate,
} from './generated/google/container/v1/cluster_service_pb.ts';
