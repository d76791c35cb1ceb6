package main

import (
	"context"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	queuesv1 "example.com/queue-operator/api/v1"
)

func (r *QueueReconciler) ensureBrokers(ctx context.Context, queue *queuesv1.Queue) error {
	var settings corev1.ConfigMap
	key := client.ObjectKey{Namespace: r.OwnNamespace, Name: "broker-settings"}
	if err := r.Get(ctx, key, &settings); client.IgnoreNotFound(err) != nil {
		return err
	}
	var class storagev1.StorageClass
	if err := r.APIReader.Get(ctx, client.ObjectKey{Name: queue.Spec.StorageClass}, &class); err != nil {
		return err
	}

	brokers := &appsv1.StatefulSet{ObjectMeta: metaOf(queue)}
	_, err := controllerutil.CreateOrUpdate(ctx, r.Client, brokers, func() error {
		brokers.Spec.Selector = &metav1.LabelSelector{MatchLabels: labelsOf(queue)}
		pod := &brokers.Spec.Template
		pod.Labels = labelsOf(queue)
		pod.Annotations = map[string]string{"provisioner": class.Provisioner, "settings": settings.ResourceVersion}
		pod.Spec.ServiceAccountName = queue.Name
		if len(pod.Spec.Containers) == 0 {
			pod.Spec.Containers = []corev1.Container{{Name: "broker"}}
		}
		pod.Spec.Containers[0].Image = queue.Spec.Image
		return controllerutil.SetControllerReference(queue, brokers, r.Scheme())
	})
	return err
}

func (r *QueueReconciler) scaleBrokers(ctx context.Context, queue *queuesv1.Queue) error {
	brokers := &appsv1.StatefulSet{ObjectMeta: metaOf(queue)}
	scale := &autoscalingv1.Scale{}
	if err := r.SubResource("scale").Get(ctx, brokers, scale); err != nil {
		return err
	}
	if scale.Spec.Replicas == queue.Spec.Replicas {
		return nil
	}
	scale.Spec.Replicas = queue.Spec.Replicas
	return r.SubResource("scale").Update(ctx, brokers, client.WithSubResourceBody(scale))
}

func (r *QueueReconciler) applyService(ctx context.Context, queue *queuesv1.Queue) error {
	service := corev1ac.Service(queue.Name, queue.Namespace).WithSpec(corev1ac.ServiceSpec().
		WithClusterIP(corev1.ClusterIPNone).
		WithSelector(labelsOf(queue)).
		WithPorts(corev1ac.ServicePort().WithPort(5672)))
	return r.Apply(ctx, service, client.FieldOwner("queue-operator"))
}

// ensureBudget keeps a majority of the brokers up.
func (r *QueueReconciler) ensureBudget(ctx context.Context, queue *queuesv1.Queue) error {
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: metaOf(queue)}
	_, err := controllerutil.CreateOrPatch(ctx, r.Client, budget, func() error {
		majority := intstr.FromInt32(queue.Spec.Replicas/2 + 1)
		budget.Spec.MinAvailable = &majority
		budget.Spec.Selector = &metav1.LabelSelector{MatchLabels: labelsOf(queue)}
		return nil
	})
	return err
}

func (r *QueueReconciler) evictOutdated(ctx context.Context, queue *queuesv1.Queue) error {
	var pods corev1.PodList
	err := r.List(ctx, &pods, client.InNamespace(queue.Namespace), client.MatchingFields{queueIndex: queue.Name})
	if err != nil {
		return err
	}
	for i := range pods.Items {
		pod := &pods.Items[i]
		if pod.Spec.Containers[0].Image == queue.Spec.Image {
			continue
		}
		if err := r.SubResource("eviction").Create(ctx, pod, &policyv1.Eviction{}); client.IgnoreNotFound(err) != nil {
			return err
		}
		r.Recorder.Eventf(queue, nil, corev1.EventTypeNormal, "Upgrading", "Evict", "Evicted an outdated broker")
	}
	return nil
}

func (r *QueueReconciler) isolate(ctx context.Context, queue *queuesv1.Queue) error {
	return r.createOwned(ctx, queue, &networkingv1.NetworkPolicy{
		ObjectMeta: metaOf(queue),
		Spec:       networkingv1.NetworkPolicySpec{PodSelector: metav1.LabelSelector{MatchLabels: labelsOf(queue)}},
	})
}
