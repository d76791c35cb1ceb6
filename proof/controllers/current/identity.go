package main

import (
	"context"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	queuesv1 "example.com/queue-operator/api/v1"
)

func metaOf(queue *queuesv1.Queue) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: queue.Namespace, Name: queue.Name, Labels: labelsOf(queue)}
}

// ensureIdentity gives the brokers an account that may look up their peers.
func (r *QueueReconciler) ensureIdentity(ctx context.Context, queue *queuesv1.Queue) error {
	objects := []client.Object{
		&corev1.ServiceAccount{ObjectMeta: metaOf(queue)},
		&rbacv1.Role{
			ObjectMeta: metaOf(queue),
			Rules: []rbacv1.PolicyRule{
				{APIGroups: []string{"discovery.k8s.io"}, Resources: []string{"endpointslices"}, Verbs: []string{"get", "list"}},
			},
		},
		&rbacv1.RoleBinding{
			ObjectMeta: metaOf(queue),
			RoleRef:    rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "Role", Name: queue.Name},
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Name: queue.Name}},
		},
	}
	for _, object := range objects {
		if err := r.createOwned(ctx, queue, object); err != nil {
			return err
		}
	}
	return nil
}

func (r *QueueReconciler) createOwned(ctx context.Context, queue *queuesv1.Queue, object client.Object) error {
	if err := controllerutil.SetControllerReference(queue, object, r.Scheme()); err != nil {
		return err
	}
	return client.IgnoreAlreadyExists(r.Create(ctx, object))
}

// ensureToken keeps a token for the queue's clients in a Secret, and adopts one that the user made.
func (r *QueueReconciler) ensureToken(ctx context.Context, queue *queuesv1.Queue) error {
	existing := &corev1.Secret{}
	err := r.Get(ctx, client.ObjectKeyFromObject(queue), existing)
	if apierrors.IsNotFound(err) {
		return r.issueToken(ctx, queue)
	}
	if err != nil || metav1.IsControlledBy(existing, queue) {
		return err
	}
	if err := controllerutil.SetControllerReference(queue, existing, r.Scheme()); err != nil {
		return err
	}
	return r.Update(ctx, existing)
}

func (r *QueueReconciler) issueToken(ctx context.Context, queue *queuesv1.Queue) error {
	account := &corev1.ServiceAccount{ObjectMeta: metaOf(queue)}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{Audiences: []string{"queue"}}}
	if err := r.SubResource("token").Create(ctx, account, request); err != nil {
		return err
	}
	secret := &corev1.Secret{ObjectMeta: metaOf(queue), StringData: map[string]string{"token": request.Status.Token}}
	return r.createOwned(ctx, queue, secret)
}
