/**
 * API types whose source is seldom in the repository that uses them: module paths, then groups, then kinds.
 *
 * A group is taken for the packages under a folder named like its first label, or like one of the words after it;
 * `*` stands for any other folder. `^Kind` is cluster-scoped, and `Kind=plural` has an irregular plural.
 */
export const WELL_KNOWN_MODULES: Record<string, Record<string, string>> = {
  // Kubernetes and its special interest groups
  "k8s.io/apiextensions-apiserver": { "apiextensions.k8s.io *": "^CustomResourceDefinition" },
  "k8s.io/kube-aggregator": { "apiregistration.k8s.io *": "^APIService" },
  "k8s.io/metrics": { "metrics.k8s.io": "^NodeMetrics=nodes PodMetrics=pods" },
  "k8s.io/autoscaler/vertical-pod-autoscaler": {
    "autoscaling.k8s.io": "VerticalPodAutoscaler VerticalPodAutoscalerCheckpoint",
  },
  "k8s.io/autoscaler/cluster-autoscaler": { "autoscaling.x-k8s.io provisioningrequest": "ProvisioningRequest" },
  "github.com/kubernetes-csi/external-snapshotter": {
    "snapshot.storage.k8s.io volumesnapshot": "VolumeSnapshot ^VolumeSnapshotClass ^VolumeSnapshotContent",
    "groupsnapshot.storage.k8s.io volumegroupsnapshot":
      "VolumeGroupSnapshot ^VolumeGroupSnapshotClass ^VolumeGroupSnapshotContent",
  },
  "sigs.k8s.io/gateway-api": {
    "gateway.networking.k8s.io apis": `Gateway ^GatewayClass HTTPRoute GRPCRoute TCPRoute TLSRoute UDPRoute
      ReferenceGrant BackendTLSPolicy BackendLBPolicy ListenerSet`,
    "gateway.networking.x-k8s.io apisx experimental": "XListenerSet XBackendTrafficPolicy ^XMesh",
  },
  "sigs.k8s.io/gateway-api-inference-extension": { "inference.networking.x-k8s.io apix": "InferenceObjective" },
  "sigs.k8s.io/network-policy-api": {
    "policy.networking.k8s.io *": "^AdminNetworkPolicy ^BaselineAdminNetworkPolicy ^ClusterNetworkPolicy",
  },
  "sigs.k8s.io/mcs-api": { "multicluster.x-k8s.io *": "ServiceExport ServiceImport" },
  "sigs.k8s.io/about-api": { "about.k8s.io *": "^ClusterProperty" },
  "sigs.k8s.io/cluster-inventory-api": { "multicluster.x-k8s.io *": "ClusterProfile" },
  "sigs.k8s.io/external-dns": { "externaldns.k8s.io apis endpoint": "DNSEndpoint" },
  "sigs.k8s.io/application": { "app.k8s.io *": "Application" },
  "sigs.k8s.io/kube-storage-version-migrator": { "migration.k8s.io": "^StorageVersionMigration ^StorageState" },
  "sigs.k8s.io/secrets-store-csi-driver": {
    "secrets-store.csi.x-k8s.io *": "SecretProviderClass SecretProviderClassPodStatus",
  },
  "sigs.k8s.io/node-feature-discovery": { "nfd.k8s-sigs.io": "NodeFeature ^NodeFeatureRule NodeFeatureGroup" },
  "sigs.k8s.io/karpenter": { "karpenter.sh apis": "^NodePool ^NodeClaim" },
  "sigs.k8s.io/cluster-api": {
    "cluster.x-k8s.io core *": `Cluster ClusterClass Machine MachineSet MachineDeployment MachineHealthCheck
      MachinePool MachineDrainRule`,
    "addons.cluster.x-k8s.io": "ClusterResourceSet ClusterResourceSetBinding",
    "bootstrap.cluster.x-k8s.io": "KubeadmConfig KubeadmConfigTemplate",
    "controlplane.cluster.x-k8s.io": "KubeadmControlPlane KubeadmControlPlaneTemplate",
    "ipam.cluster.x-k8s.io": "IPAddress IPAddressClaim",
    "runtime.cluster.x-k8s.io": "^ExtensionConfig",
    "clusterctl.cluster.x-k8s.io": "Provider",
    "infrastructure.cluster.x-k8s.io": "DockerCluster DockerMachine DockerMachineTemplate",
  },

  // Batch and scheduling
  "sigs.k8s.io/scheduler-plugins": { "scheduling.x-k8s.io": "PodGroup ElasticQuota" },
  "sigs.k8s.io/jobset": { "jobset.x-k8s.io": "JobSet" },
  "sigs.k8s.io/lws": { "leaderworkerset.x-k8s.io": "LeaderWorkerSet" },
  "sigs.k8s.io/kueue": {
    "kueue.x-k8s.io": `Workload LocalQueue ^ClusterQueue ^ResourceFlavor ^AdmissionCheck ^WorkloadPriorityClass ^Cohort
      ^Topology ^MultiKueueCluster ^MultiKueueConfig ^ProvisioningRequestConfig`,
  },
  "volcano.sh/apis volcano.sh/volcano": {
    "batch.volcano.sh": "Job CronJob",
    "bus.volcano.sh": "Command",
    "scheduling.volcano.sh": "PodGroup ^Queue",
  },
  "github.com/kubeflow/training-operator": {
    "kubeflow.org": "TFJob PyTorchJob XGBoostJob MPIJob PaddleJob JAXJob MXJob",
  },
  "github.com/kubeflow/mpi-operator": { "kubeflow.org": "MPIJob" },
  "github.com/kubeflow/spark-operator": { "sparkoperator.k8s.io *": "SparkApplication ScheduledSparkApplication" },
  "github.com/ray-project/kuberay": { "ray.io": "RayCluster RayJob RayService" },
  "github.com/kserve/kserve": {
    "serving.kserve.io": "InferenceService InferenceGraph ServingRuntime ^ClusterServingRuntime TrainedModel",
  },
  "github.com/kedacore/keda": {
    "keda.sh": "ScaledObject ScaledJob TriggerAuthentication ^ClusterTriggerAuthentication",
    "eventing.keda.sh": "CloudEventSource ^ClusterCloudEventSource",
  },
  "github.com/openkruise/kruise-api github.com/openkruise/kruise": {
    "apps.kruise.io": `CloneSet StatefulSet DaemonSet ^SidecarSet BroadcastJob AdvancedCronJob UnitedDeployment
      ImagePullJob ^NodeImage ContainerRecreateRequest WorkloadSpread`,
    "policy.kruise.io": "PodUnavailableBudget",
  },

  // Monitoring, certificates, secrets and policy
  "github.com/prometheus-operator/prometheus-operator github.com/coreos/prometheus-operator": {
    "monitoring.coreos.com": `Prometheus PrometheusAgent Alertmanager AlertmanagerConfig ServiceMonitor PodMonitor
      Probe PrometheusRule ScrapeConfig ThanosRuler`,
  },
  "github.com/grafana/grafana-operator": {
    "grafana.integreatly.org *": "Grafana GrafanaDashboard GrafanaDatasource GrafanaFolder",
  },
  "github.com/open-telemetry/opentelemetry-operator": {
    "opentelemetry.io apis": "OpenTelemetryCollector Instrumentation TargetAllocator OpAMPBridge",
  },
  "github.com/cert-manager/cert-manager github.com/jetstack/cert-manager": {
    "cert-manager.io": "Certificate CertificateRequest Issuer ^ClusterIssuer",
    "acme.cert-manager.io": "Challenge Order",
  },
  "github.com/cert-manager/trust-manager": { "trust.cert-manager.io": "^Bundle" },
  "github.com/external-secrets/external-secrets": {
    "external-secrets.io": "ExternalSecret SecretStore PushSecret ^ClusterSecretStore ^ClusterExternalSecret",
  },
  "github.com/bitnami-labs/sealed-secrets": { "bitnami.com sealedsecrets": "SealedSecret" },
  "github.com/kyverno/kyverno": { "kyverno.io": "^ClusterPolicy Policy PolicyException UpdateRequest" },

  // Networking
  "istio.io/client-go": {
    "networking.istio.io": `VirtualService DestinationRule Gateway ServiceEntry Sidecar EnvoyFilter WorkloadEntry
      WorkloadGroup ProxyConfig`,
    "security.istio.io": "AuthorizationPolicy PeerAuthentication RequestAuthentication",
    "telemetry.istio.io": "Telemetry",
    "extensions.istio.io": "WasmPlugin",
  },
  "github.com/k8snetworkplumbingwg/network-attachment-definition-client": {
    "k8s.cni.cncf.io *": "NetworkAttachmentDefinition=network-attachment-definitions",
  },
  "github.com/cilium/cilium": {
    "cilium.io": `CiliumNetworkPolicy ^CiliumClusterwideNetworkPolicy CiliumEndpoint ^CiliumEndpointSlice ^CiliumNode
      ^CiliumIdentity ^CiliumLoadBalancerIPPool ^CiliumEgressGatewayPolicy CiliumEnvoyConfig ^CiliumCIDRGroup`,
  },
  "github.com/projectcalico/api": {
    "projectcalico.org": `NetworkPolicy NetworkSet ^GlobalNetworkPolicy ^GlobalNetworkSet ^IPPool ^BGPPeer
      ^BGPConfiguration ^FelixConfiguration ^HostEndpoint ^Tier`,
  },
  "github.com/projectcontour/contour": {
    "projectcontour.io": "HTTPProxy TLSCertificateDelegation ExtensionService ContourConfiguration ContourDeployment",
  },
  "github.com/envoyproxy/gateway": {
    "gateway.envoyproxy.io api": `EnvoyProxy EnvoyPatchPolicy EnvoyExtensionPolicy BackendTrafficPolicy
      ClientTrafficPolicy SecurityPolicy Backend HTTPRouteFilter`,
  },
  "github.com/emissary-ingress/emissary": { "getambassador.io": "Host Mapping Listener TLSContext" },
  "go.universe.tf/metallb": { "metallb.io api": "IPAddressPool BGPPeer BGPAdvertisement L2Advertisement BFDProfile" },
  "github.com/metallb/frr-k8s": { "frrk8s.metallb.io api": "FRRConfiguration ^FRRNodeState" },

  // Delivery and serverless
  "github.com/argoproj/argo-cd": { "argoproj.io application": "Application ApplicationSet AppProject" },
  "github.com/argoproj/argo-rollouts": {
    "argoproj.io rollouts": "Rollout Experiment AnalysisRun AnalysisTemplate ^ClusterAnalysisTemplate",
  },
  "github.com/argoproj/argo-workflows": {
    "argoproj.io workflow": "Workflow CronWorkflow WorkflowTemplate ^ClusterWorkflowTemplate WorkflowTaskResult",
  },
  "github.com/fluxcd/source-controller": {
    "source.toolkit.fluxcd.io api": "GitRepository HelmRepository HelmChart OCIRepository Bucket ExternalArtifact",
  },
  "github.com/fluxcd/helm-controller": { "helm.toolkit.fluxcd.io api": "HelmRelease" },
  "github.com/fluxcd/kustomize-controller": { "kustomize.toolkit.fluxcd.io api": "Kustomization" },
  "github.com/fluxcd/notification-controller": { "notification.toolkit.fluxcd.io api": "Alert Provider Receiver" },
  "github.com/fluxcd/image-reflector-controller": { "image.toolkit.fluxcd.io api": "ImagePolicy ImageRepository" },
  "github.com/fluxcd/image-automation-controller": { "image.toolkit.fluxcd.io api": "ImageUpdateAutomation" },
  "github.com/tektoncd/pipeline": {
    "tekton.dev pipeline": "Task TaskRun Pipeline PipelineRun CustomRun Run StepAction ^ClusterTask VerificationPolicy",
    "resolution.tekton.dev": "ResolutionRequest",
  },
  "github.com/tektoncd/triggers": {
    "triggers.tekton.dev":
      "EventListener Trigger TriggerBinding TriggerTemplate Interceptor ^ClusterInterceptor ^ClusterTriggerBinding",
  },
  "knative.dev/serving": {
    "serving.knative.dev": "Service Configuration Revision Route DomainMapping",
    "autoscaling.internal.knative.dev": "PodAutoscaler Metric",
  },
  "knative.dev/eventing": {
    "eventing.knative.dev": "Broker Trigger EventType EventPolicy",
    "messaging.knative.dev": "Channel InMemoryChannel Subscription",
    "sources.knative.dev": "ApiServerSource ContainerSource PingSource SinkBinding",
    "flows.knative.dev": "Parallel Sequence",
  },
  "knative.dev/networking": {
    "networking.internal.knative.dev": "Ingress Certificate ServerlessService ^ClusterDomainClaim",
  },
  "knative.dev/caching": { "caching.internal.knative.dev": "Image" },
  "github.com/crossplane/crossplane": {
    "apiextensions.crossplane.io": "^Composition ^CompositionRevision ^CompositeResourceDefinition ^EnvironmentConfig",
    "pkg.crossplane.io": `^Provider ^ProviderRevision ^Configuration ^ConfigurationRevision ^Function ^FunctionRevision
      ^DeploymentRuntimeConfig`,
  },

  // Storage, data and machines
  "github.com/vmware-tanzu/velero": {
    "velero.io": `Backup Restore Schedule BackupStorageLocation VolumeSnapshotLocation DeleteBackupRequest
      PodVolumeBackup PodVolumeRestore BackupRepository DownloadRequest DataUpload DataDownload`,
  },
  "github.com/rook/rook": {
    "ceph.rook.io": "CephCluster CephBlockPool CephFilesystem CephObjectStore CephObjectStoreUser CephNFS=cephnfses",
  },
  "github.com/cloudnative-pg/cloudnative-pg github.com/cloudnative-pg/api": {
    "postgresql.cnpg.io api": "Cluster Backup ScheduledBackup Pooler Database ImageCatalog ^ClusterImageCatalog",
  },
  "github.com/rabbitmq/cluster-operator": { "rabbitmq.com api": "RabbitmqCluster" },
  "kubevirt.io/api kubevirt.io/client-go": {
    "kubevirt.io core": `VirtualMachine VirtualMachineInstance VirtualMachineInstanceMigration
      VirtualMachineInstanceReplicaSet KubeVirt`,
    "snapshot.kubevirt.io": "VirtualMachineSnapshot VirtualMachineSnapshotContent VirtualMachineRestore",
    "instancetype.kubevirt.io": `VirtualMachineInstancetype VirtualMachinePreference
      ^VirtualMachineClusterInstancetype ^VirtualMachineClusterPreference`,
  },
  "kubevirt.io/containerized-data-importer-api": {
    "cdi.kubevirt.io core": "DataVolume DataSource DataImportCron ^StorageProfile ^CDI ^CDIConfig",
  },
  "github.com/metal3-io/baremetal-operator": { "metal3.io": "BareMetalHost HostFirmwareSettings PreprovisioningImage" },

  // OpenShift and fleets
  "github.com/openshift/api github.com/openshift/client-go": {
    "apps.openshift.io": "DeploymentConfig",
    "build.openshift.io": "Build BuildConfig",
    "config.openshift.io": `^APIServer ^Authentication ^Build ^ClusterOperator ^ClusterVersion ^Console ^DNS=dnses
      ^FeatureGate ^Image ^ImageDigestMirrorSet ^ImageTagMirrorSet ^Infrastructure ^Ingress ^Network ^Node ^OAuth
      ^OperatorHub ^Project ^Proxy ^Scheduler`,
    "console.openshift.io":
      "^ConsolePlugin ^ConsoleLink ^ConsoleCLIDownload ^ConsoleNotification ^ConsoleQuickStart ^ConsoleYAMLSample",
    "image.openshift.io": "^Image ImageStream ImageStreamTag ImageStreamImage ImageStreamImport ImageTag",
    "machine.openshift.io": "Machine MachineSet MachineHealthCheck ControlPlaneMachineSet",
    "machineconfiguration.openshift.io": "^MachineConfig ^MachineConfigPool ^KubeletConfig ^ContainerRuntimeConfig",
    "oauth.openshift.io": "^OAuthClient ^OAuthAccessToken",
    "operator.openshift.io": `^Console ^DNS=dnses ^Network ^Authentication ^ImageContentSourcePolicy IngressController
      ^ClusterCSIDriver ^Storage`,
    "project.openshift.io": "^Project ^ProjectRequest",
    "quota.openshift.io": "^ClusterResourceQuota AppliedClusterResourceQuota",
    "route.openshift.io": "Route",
    "security.openshift.io": "^SecurityContextConstraints",
    "template.openshift.io": "Template TemplateInstance",
    "user.openshift.io": "^User ^Group ^Identity",
  },
  "github.com/operator-framework/api github.com/operator-framework/operator-lifecycle-manager/pkg/api": {
    "operators.coreos.com": `ClusterServiceVersion Subscription InstallPlan CatalogSource OperatorGroup
      OperatorCondition ^Operator ^OLMConfig`,
  },
  "open-cluster-management.io/api": {
    "cluster.open-cluster-management.io": `^ManagedCluster ^ManagedClusterSet ManagedClusterSetBinding Placement
      PlacementDecision ^ClusterClaim AddOnPlacementScore`,
    "work.open-cluster-management.io": "ManifestWork ^AppliedManifestWork ManifestWorkReplicaSet",
    "addon.open-cluster-management.io":
      "ManagedClusterAddOn ^ClusterManagementAddOn AddOnDeploymentConfig ^AddOnTemplate",
    "operator.open-cluster-management.io": "^Klusterlet ^ClusterManager",
  },
};
