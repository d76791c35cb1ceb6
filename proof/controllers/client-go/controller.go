package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	appslisters "k8s.io/client-go/listers/apps/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/tools/record"
	"k8s.io/client-go/util/workqueue"
	"k8s.io/klog/v2"
)

var hibernations = schema.GroupVersionResource{Group: "sleep.example.com", Version: "v1", Resource: "hibernations"}

type controller struct {
	config   *rest.Config
	kube     kubernetes.Interface
	dynamic  dynamic.Interface
	metadata metadata.Interface
	queue    workqueue.TypedRateLimitingInterface[string]

	requests    cache.Store
	namespaces  cache.Store
	deployments appslisters.DeploymentLister
	settings    corelisters.ConfigMapNamespaceLister

	namespaceEvents record.EventRecorder
	appEvents       events.EventRecorder
}

func newController(config *rest.Config, kube kubernetes.Interface) *controller {
	return &controller{
		config:   config,
		kube:     kube,
		dynamic:  dynamic.NewForConfigOrDie(config),
		metadata: metadata.NewForConfigOrDie(config),
		queue:    workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[string]()),
	}
}

func (c *controller) run(ctx context.Context, ownNamespace string) {
	c.startRecorders(ctx)
	c.startInformers(ctx, ownNamespace)
	for {
		key, shutdown := c.queue.Get()
		if shutdown {
			return
		}
		if err := c.sync(ctx, key); err != nil {
			klog.ErrorS(err, "sync failed", "hibernation", key)
			c.queue.AddRateLimited(key)
		} else {
			c.queue.Forget(key)
		}
		c.queue.Done(key)
	}
}

func (c *controller) startRecorders(ctx context.Context) {
	core := record.NewBroadcaster()
	core.StartRecordingToSink(&typedcorev1.EventSinkImpl{Interface: c.kube.CoreV1().Events("")})
	c.namespaceEvents = core.NewRecorder(scheme.Scheme, corev1.EventSource{Component: "hibernator"})

	current := events.NewBroadcaster(&events.EventSinkImpl{Interface: c.kube.EventsV1()})
	current.StartRecordingToSink(ctx.Done())
	c.appEvents = current.NewRecorder(scheme.Scheme, "hibernator")
}

func (c *controller) startInformers(ctx context.Context, ownNamespace string) {
	everywhere := informers.NewSharedInformerFactory(c.kube, 0)
	c.deployments = everywhere.Apps().V1().Deployments().Lister()

	own := informers.NewSharedInformerFactoryWithOptions(c.kube, 0, informers.WithNamespace(ownNamespace))
	c.settings = own.Core().V1().ConfigMaps().Lister().ConfigMaps(ownNamespace)

	custom := dynamicinformer.NewDynamicSharedInformerFactory(c.dynamic, 0)
	requests := custom.ForResource(hibernations).Informer()
	requests.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: func(object any) {
		if key, err := cache.MetaNamespaceKeyFunc(object); err == nil {
			c.queue.Add(key)
		}
	}})
	c.requests = requests.GetStore()

	source := cache.NewListWatchFromClient(c.kube.CoreV1().RESTClient(), "namespaces", metav1.NamespaceAll, fields.Everything())
	namespaces := cache.NewSharedInformer(source, &corev1.Namespace{}, 0)
	c.namespaces = namespaces.GetStore()

	go namespaces.Run(ctx.Done())
	everywhere.Start(ctx.Done())
	own.Start(ctx.Done())
	custom.Start(ctx.Done())
	everywhere.WaitForCacheSync(ctx.Done())
	own.WaitForCacheSync(ctx.Done())
	cache.WaitForCacheSync(ctx.Done(), requests.HasSynced, namespaces.HasSynced)
}

// sync puts to sleep the Deployment that has the same name as the Hibernation.
func (c *controller) sync(ctx context.Context, key string) error {
	item, exists, err := c.requests.GetByKey(key)
	if err != nil || !exists {
		return err
	}
	request := item.(*unstructured.Unstructured).DeepCopy()
	app, err := c.deployments.Deployments(request.GetNamespace()).Get(request.GetName())
	if err != nil {
		return err
	}
	if err := c.hibernate(ctx, app); err != nil {
		return err
	}
	request.Object["status"] = map[string]any{"observedGeneration": request.GetGeneration()}
	_, err = c.dynamic.Resource(hibernations).Namespace(request.GetNamespace()).UpdateStatus(ctx, request, metav1.UpdateOptions{})
	return err
}
