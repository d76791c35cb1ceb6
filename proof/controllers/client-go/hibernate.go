package main

import (
	"context"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
)

func (c *controller) hibernate(ctx context.Context, app *appsv1.Deployment) error {
	selector := metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(app.Spec.Selector)}
	if err := c.removeAutoscalers(ctx, app.Namespace, selector); err != nil {
		return err
	}
	if err := c.kube.BatchV1().Jobs(app.Namespace).DeleteCollection(ctx, metav1.DeleteOptions{}, selector); err != nil {
		return err
	}
	if err := c.redirectTraffic(ctx, app); err != nil {
		return err
	}
	if err := c.stopPods(ctx, app, selector); err != nil {
		return err
	}

	deployments := c.kube.AppsV1().Deployments(app.Namespace)
	scale, err := deployments.GetScale(ctx, app.Name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	scale.Spec.Replicas = 0
	_, err = deployments.UpdateScale(ctx, app.Name, scale, metav1.UpdateOptions{})
	return err
}

func (c *controller) removeAutoscalers(ctx context.Context, namespace string, selector metav1.ListOptions) error {
	resource := autoscalingv2.SchemeGroupVersion.WithResource("horizontalpodautoscalers")
	autoscalers := c.metadata.Resource(resource).Namespace(namespace)
	list, err := autoscalers.List(ctx, selector)
	if err != nil {
		return err
	}
	for _, autoscaler := range list.Items {
		if err := autoscalers.Delete(ctx, autoscaler.Name, metav1.DeleteOptions{}); err != nil {
			return err
		}
	}
	return nil
}

// redirectTraffic points the application's Service at a page that says it is asleep.
func (c *controller) redirectTraffic(ctx context.Context, app *appsv1.Deployment) error {
	settings, err := c.settings.Get("hibernator")
	if err != nil {
		return err
	}
	patch := fmt.Appendf(nil, `{"spec":{"selector":{"app":%q}}}`, settings.Data["placeholder"])
	return c.kube.CoreV1().RESTClient().Patch(types.MergePatchType).
		Namespace(app.Namespace).Resource("services").Name(app.Name).
		Body(patch).Do(ctx).Error()
}

// stopPods has each pod flush its data, keeps its last log lines in a Secret, and evicts it.
func (c *controller) stopPods(ctx context.Context, app *appsv1.Deployment, selector metav1.ListOptions) error {
	pods := c.kube.CoreV1().Pods(app.Namespace)
	list, err := pods.List(ctx, selector)
	if err != nil {
		return err
	}
	logs := map[string][]byte{}
	for _, pod := range list.Items {
		if err := c.exec(ctx, &pod, "sync"); err != nil {
			c.appEvents.Eventf(app, nil, corev1.EventTypeWarning, "FlushFailed", "Flush", "A pod did not flush its data")
		}
		logs[pod.Name], err = pods.GetLogs(pod.Name, &corev1.PodLogOptions{TailLines: new(int64(100))}).DoRaw(ctx)
		if err != nil {
			return err
		}
		eviction := &policyv1.Eviction{Namespace: pod.Namespace, Name: pod.Name}
		if err := c.kube.PolicyV1().Evictions(pod.Namespace).Evict(ctx, eviction); err != nil {
			return err
		}
		c.tellNamespace(app)
	}
	archive := corev1ac.Secret(app.Name+"-logs", app.Namespace).WithData(logs)
	_, err = c.kube.CoreV1().Secrets(app.Namespace).Apply(ctx, archive, metav1.ApplyOptions{FieldManager: "hibernator"})
	return err
}

func (c *controller) tellNamespace(app *appsv1.Deployment) {
	if item, exists, _ := c.namespaces.GetByKey(app.Namespace); exists {
		c.namespaceEvents.Eventf(item.(*corev1.Namespace), corev1.EventTypeNormal, "Hibernating", "Stopped a pod of %s", app.Name)
	}
}
