package main

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	queuesv1 "example.com/queue-operator/api/v1"
)

const (
	finalizer  = "queues.example.com/volumes"
	queueLabel = "queues.example.com/queue"
	queueIndex = "queue"
)

type QueueReconciler struct {
	client.Client
	APIReader       client.Reader
	Recorder        events.EventRecorder
	OwnNamespace    string
	NetworkPolicies bool
}

func (r *QueueReconciler) SetupWithManager(ctx context.Context, mgr ctrl.Manager) error {
	byQueue := func(pod client.Object) []string { return []string{pod.GetLabels()[queueLabel]} }
	if err := mgr.GetFieldIndexer().IndexField(ctx, &corev1.Pod{}, queueIndex, byQueue); err != nil {
		return err
	}
	everyQueue := handler.EnqueueRequestsFromMapFunc(r.everyQueue)
	return ctrl.NewControllerManagedBy(mgr).
		For(&queuesv1.Queue{}).
		Owns(&appsv1.StatefulSet{}).
		Owns(&corev1.Service{}, builder.OnlyMetadata).
		Watches(&corev1.ConfigMap{}, everyQueue).
		WatchesRawSource(source.Kind[client.Object](mgr.GetCache(), &schedulingv1.PriorityClass{}, everyQueue)).
		Complete(r)
}

func (r *QueueReconciler) everyQueue(ctx context.Context, _ client.Object) (requests []ctrl.Request) {
	var queues queuesv1.QueueList
	if err := r.List(ctx, &queues); err != nil {
		ctrl.LoggerFrom(ctx).Error(err, "listing queues")
	}
	for _, queue := range queues.Items {
		requests = append(requests, ctrl.Request{NamespacedName: client.ObjectKeyFromObject(&queue)})
	}
	return requests
}

func (r *QueueReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	queue := &queuesv1.Queue{}
	if err := r.Get(ctx, req.NamespacedName, queue); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if !queue.DeletionTimestamp.IsZero() {
		return ctrl.Result{}, r.finalize(ctx, queue)
	}
	before := queue.DeepCopy()
	if controllerutil.AddFinalizer(queue, finalizer) {
		if err := r.Patch(ctx, queue, client.MergeFrom(before)); err != nil {
			return ctrl.Result{}, err
		}
	}

	steps := []func(context.Context, *queuesv1.Queue) error{
		r.ensureIdentity,
		r.ensureToken,
		r.ensureBrokers,
		r.scaleBrokers,
		r.applyService,
		r.ensureBudget,
		r.evictOutdated,
	}
	if r.NetworkPolicies {
		steps = append(steps, r.isolate)
	}
	for _, step := range steps {
		if err := step(ctx, queue); err != nil {
			return ctrl.Result{}, err
		}
	}
	return ctrl.Result{}, r.updateStatus(ctx, queue)
}

func (r *QueueReconciler) finalize(ctx context.Context, queue *queuesv1.Queue) error {
	err := r.DeleteAllOf(ctx, &corev1.PersistentVolumeClaim{},
		client.InNamespace(queue.Namespace), client.MatchingLabels(labelsOf(queue)))
	if err != nil {
		return err
	}
	before := queue.DeepCopy()
	controllerutil.RemoveFinalizer(queue, finalizer)
	return client.IgnoreNotFound(r.Patch(ctx, queue, client.MergeFrom(before)))
}

func (r *QueueReconciler) updateStatus(ctx context.Context, queue *queuesv1.Queue) error {
	var nodes corev1.NodeList
	if err := r.List(ctx, &nodes); err != nil {
		return err
	}
	zones := map[string]bool{}
	for _, node := range nodes.Items {
		zones[node.Labels[corev1.LabelTopologyZone]] = true
	}

	quotas := &unstructured.UnstructuredList{}
	quotas.SetGroupVersionKind(schema.GroupVersionKind{Version: "v1", Kind: "ResourceQuotaList"})
	if err := r.List(ctx, quotas, client.InNamespace(queue.Namespace)); err != nil {
		return err
	}

	queue.Status = queuesv1.QueueStatus{
		ObservedGeneration: queue.Generation,
		Zones:              len(zones),
		Constrained:        len(quotas.Items) > 0,
	}
	return r.Status().Update(ctx, queue)
}

func labelsOf(queue *queuesv1.Queue) map[string]string {
	return map[string]string{queueLabel: queue.Name}
}
