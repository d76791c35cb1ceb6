package controller

import (
	"context"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	webv1 "example.com/website-operator/api/v1"
)

// WebsiteReconciler keeps one Deployment for each Website.
type WebsiteReconciler struct {
	client.Client
	Recorder events.EventRecorder
}

// +kubebuilder:rbac:groups=web.example.com,resources=websites,verbs=get;list;watch
// +kubebuilder:rbac:groups=web.example.com,resources=websites/status,verbs=update
// +kubebuilder:rbac:groups=apps,resources=deployments,verbs=get;list;watch;create;update
// +kubebuilder:rbac:groups="",resources=secrets,verbs=get;list

func (r *WebsiteReconciler) SetupWithManager(mgr ctrl.Manager) error {
	return ctrl.NewControllerManagedBy(mgr).
		For(&webv1.Website{}).
		Owns(&appsv1.Deployment{}).
		Complete(r)
}

func (r *WebsiteReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	var site webv1.Website
	if err := r.Get(ctx, req.NamespacedName, &site); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	certificate, err := r.certificateVersion(ctx, &site)
	if err != nil {
		return ctrl.Result{}, err
	}

	deployment := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: site.Namespace, Name: site.Name}}
	result, err := controllerutil.CreateOrUpdate(ctx, r.Client, deployment, func() error {
		describeServer(deployment, &site, certificate)
		return controllerutil.SetControllerReference(&site, deployment, r.Scheme())
	})
	if err != nil {
		return ctrl.Result{}, err
	}
	if result == controllerutil.OperationResultCreated {
		r.Recorder.Eventf(&site, nil, corev1.EventTypeNormal, "Deployed", "Deploy", "Serving %s", site.Spec.Image)
	}

	site.Status.ReadyReplicas = deployment.Status.ReadyReplicas
	return ctrl.Result{RequeueAfter: time.Hour}, r.Status().Update(ctx, &site)
}

// certificateVersion changes whenever the site's certificate is renewed.
func (r *WebsiteReconciler) certificateVersion(ctx context.Context, site *webv1.Website) (string, error) {
	var secret corev1.Secret
	key := client.ObjectKey{Namespace: site.Namespace, Name: site.Spec.TLSSecret}
	if err := r.Get(ctx, key, &secret); err != nil {
		return "", err
	}
	return secret.ResourceVersion, nil
}

func describeServer(deployment *appsv1.Deployment, site *webv1.Website, certificate string) {
	labels := map[string]string{"web.example.com/site": site.Name}
	deployment.Spec.Selector = &metav1.LabelSelector{MatchLabels: labels}

	pod := &deployment.Spec.Template
	pod.Labels = labels
	pod.Annotations = map[string]string{"web.example.com/certificate": certificate}
	pod.Spec.Volumes = []corev1.Volume{{
		Name:         "tls",
		VolumeSource: corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: site.Spec.TLSSecret}},
	}}
	pod.Spec.Containers = []corev1.Container{{
		Name:         "server",
		Image:        site.Spec.Image,
		VolumeMounts: []corev1.VolumeMount{{Name: "tls", MountPath: "/etc/tls"}},
	}}
}
