import { testOperators } from "./operator.ts";

const exec = `request := cs.CoreV1().RESTClient().Post().Namespace("work").Resource("pods").Name("a").SubResource("exec")`;

testOperators({
  "typed clients, with their subresources": {
    main: `pods := cs.CoreV1().Pods("work")
      pods.Get(ctx, "a", metav1.GetOptions{}); pods.GetLogs("a", nil).Stream(ctx)
      pods.Patch(ctx, "a", types.MergePatchType, nil, metav1.PatchOptions{}, "status")
      cs.PolicyV1().Evictions("work").Evict(ctx, nil)
      cs.AppsV1().Deployments("work").UpdateScale(ctx, "a", nil, metav1.UpdateOptions{})
      cs.CoreV1().ServiceAccounts("work").CreateToken(ctx, "a", nil, metav1.CreateOptions{})
      cs.BatchV1().Jobs(metav1.NamespaceAll).List(ctx, metav1.ListOptions{})`,
    needs: [
      "get pods @work",
      "get pods/log @work",
      "patch pods/status @work",
      "create pods/eviction @work",
      "update deployments/scale @work",
      "create serviceaccounts/token @work",
      "list jobs @all",
    ],
  },
  "getters embedded in a struct of the project's": {
    go: `type clients struct { typedcorev1.PodsGetter; typedcorev1.SecretsGetter }`,
    main: `all := clients{PodsGetter: cs.CoreV1(), SecretsGetter: cs.CoreV1()}; all.Secrets("work").Delete(ctx, "a", metav1.DeleteOptions{})`,
    needs: ["delete secrets @work"],
  },
  "an informer is registered by its lister, and a lister sends nothing": {
    go: `func watch(pods coreinformers.PodInformer) { pods.Lister().Pods("a").Get("b") }`,
    main: `factory := informers.NewSharedInformerFactoryWithOptions(cs, 0, informers.WithNamespace("work"))
      watch(factory.Core().V1().Pods()); _ = factory.Core().V1().Secrets()
      informers.NewSharedInformerFactory(cs, 0).Apps().V1().Deployments().Informer()`,
    needs: ["list watch pods @work", "list watch deployments @all"],
  },
  "an informer that the program builds for the factory": {
    main: `factory := informers.NewSharedInformerFactory(cs, 0)
      factory.InformerFor(&corev1.Pod{}, func(cs kubernetes.Interface, period time.Duration) toolscache.SharedIndexInformer {
        return coreinformers.NewPodInformer(cs, "work", period, nil)
      })
      factory.Core().V1().Pods().Lister()`,
    needs: ["list watch pods @work"],
  },
  "list-watches, by hand and from a REST client": {
    main: `toolscache.NewListWatchFromClient(cs.CoreV1().RESTClient(), "services", "work", fields.Everything())
      _ = &toolscache.ListWatch{
        ListFunc: func(o metav1.ListOptions) (runtime.Object, error) { return cs.CoreV1().Nodes().List(ctx, o) },
        WatchFunc: func(o metav1.ListOptions) (any, error) { return cs.CoreV1().Nodes().Watch(ctx, o) },
      }`,
    needs: ["list watch services @work", "list watch nodes"],
  },
  "dynamic informers and the metadata client": {
    main: `jobs := schema.GroupVersionResource{Group: "batch", Version: "v1", Resource: "jobs"}
      dynamicinformer.NewFilteredDynamicSharedInformerFactory(dyn, 0, "work", nil).ForResource(jobs).Informer()
      metadata.NewForConfigOrDie(cfg).Resource(jobs).Namespace("work").Delete(ctx, "a", metav1.DeleteOptions{})`,
    needs: ["list watch delete jobs @work"],
  },
  "exec over SPDY": {
    main: `${exec}; remotecommand.NewSPDYExecutor(cfg, "POST", request.URL())`,
    needs: ["create pods/exec @work"],
  },
  "exec over a WebSocket": {
    main: `${exec}; remotecommand.NewWebSocketExecutor(cfg, "GET", request.URL().String())`,
    needs: ["get create pods/exec @work"],
  },
  "requests put together by hand": {
    main: `cs.CoreV1().RESTClient().Get().Resource("nodes").Name("a").SubResource("proxy").Suffix("stats").DoRaw(ctx)
      cs.RESTClient().Get().AbsPath("/apis/metrics.k8s.io/v1beta1/nodes").DoRaw(ctx)
      cs.RESTClient().Get().AbsPath("/healthz").DoRaw(ctx)`,
    needs: ["get nodes/proxy", "list nodes.metrics.k8s.io @all"],
  },
  "plain HTTP to the API server, when a flag says so": {
    main: `proxied := flag.Bool("proxy", false, ""); url := "http://dashboard"
      if *proxied { url = fmt.Sprintf("%s/api/v1/namespaces/work/services/%s/proxy", cfg.Host, os.Args[0]) }
      http.NewRequest(http.MethodPost, url+"/jobs", nil); c.Create(ctx, &corev1.Pod{})`,
    needs: ["create services/proxy @work (off)", "create pods"],
  },
  "an HTTP helper pairs each caller's method with that caller's URL": {
    go: `func send(method, url string) { http.NewRequest(method, url, nil) }`,
    main: `send("GET", cfg.Host+"/api/v1/namespaces/work/secrets/key"); send("POST", cfg.Host+"/api/v1/namespaces/work/pods")`,
    needs: ["get secrets @work", "create pods @work"],
  },
  "a request that only asks whether something works": {
    go: `func hasNodes(ctx context.Context, cs kubernetes.Interface) bool {
        if _, err := cs.CoreV1().Nodes().List(ctx, metav1.ListOptions{}); err != nil { return false }
        return true
      }`,
    main: "hasNodes(ctx, cs)",
    needs: ["list nodes (doubt)"],
  },
  "a kubeconfig that is not known is another cluster's if its name says so": {
    main: `hubKubeconfig, kubeconfig := <-make(chan string), <-make(chan string)
      hub, _ := clientcmd.BuildConfigFromFlags("", hubKubeconfig)
      own, _ := clientcmd.BuildConfigFromFlags("", kubeconfig)
      kubernetes.NewForConfigOrDie(hub).CoreV1().Secrets("").List(ctx, metav1.ListOptions{})
      kubernetes.NewForConfigOrDie(own).CoreV1().Nodes().List(ctx, metav1.ListOptions{})`,
    needs: ["list nodes"],
  },
  "a recorder that has a sink": {
    main: `broadcaster := record.NewBroadcaster()
      broadcaster.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: cs.CoreV1().Events("")})
      broadcaster.NewRecorder(nil, corev1.EventSource{}).Event(&corev1.Pod{}, "Normal", "Seen", "")`,
    needs: ["create patch events"],
  },
  "a recorder that only logs": {
    main: `record.NewBroadcaster().NewRecorder(nil, corev1.EventSource{}).Event(&corev1.Pod{}, "Normal", "Seen", ""); c.Create(ctx, &corev1.Pod{})`,
    needs: ["create pods"],
  },
  "a lease lock": {
    main: `lock := &resourcelock.LeaseLock{LeaseMeta: metav1.ObjectMeta{Name: "lock", Namespace: os.Getenv("OWN")}, Client: cs.CoordinationV1()}
      leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{Lock: lock, Callbacks: leaderelection.LeaderCallbacks{
        OnStartedLeading: func(ctx context.Context) { c.Create(ctx, &corev1.Pod{}) },
      }})`,
    env: { OWN: "system" },
    needs: ["get create update leases @system", "create pods"],
  },
  "a generated clientset of another project": {
    imports: { monitoring: "github.com/prometheus-operator/prometheus-operator/pkg/client/versioned" },
    main: `monitoring.NewForConfigOrDie(cfg).MonitoringV1().ServiceMonitors("work").Delete(ctx, "a", metav1.DeleteOptions{})`,
    needs: ["delete servicemonitors.monitoring.coreos.com @work"],
  },
  "custom resource definitions, through their own clientset": {
    imports: { extensions: "k8s.io/apiextensions-apiserver/pkg/client/clientset/clientset" },
    main: `extensions.NewForConfigOrDie(cfg).ApiextensionsV1().CustomResourceDefinitions().Get(ctx, "a", metav1.GetOptions{})`,
    needs: ["get customresourcedefinitions"],
  },
});
