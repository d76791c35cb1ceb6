package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// addPruner deletes the pods of runs that failed.
func addPruner(mgr ctrl.Manager) error {
	c := mgr.GetClient()
	prune := func(ctx context.Context, req reconcile.Request) (reconcile.Result, error) {
		pod := &corev1.Pod{}
		err := c.Get(ctx, req.NamespacedName, pod)
		if err == nil && pod.Labels[reportLabel] != "" && pod.Status.Phase == corev1.PodFailed {
			err = c.Delete(ctx, pod)
		}
		return reconcile.Result{}, client.IgnoreNotFound(err)
	}
	pruner, err := controller.New("pruner", mgr, controller.Options{Reconciler: reconcile.Func(prune)})
	if err != nil {
		return err
	}
	return pruner.Watch(&source.Kind{Type: &corev1.Pod{}}, &handler.EnqueueRequestForObject{})
}
