package controller

import (
	"context"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	webv1 "example.com/website-operator/api/v1"
)

// It runs as an administrator, and so passes despite the gaps in the role. Its audit log shows them.
func TestWebsiteIsDeployed(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	must(webv1.AddToScheme(scheme.Scheme))

	testEnv := &envtest.Environment{CRDDirectoryPaths: []string{"../../deploy"}, ControlPlaneStartTimeout: 2 * time.Minute}
	testEnv.ControlPlane.GetAPIServer().Configure().
		Set("audit-policy-file", "audit-policy.yaml").
		Set("audit-log-path", "audit.log")
	cfg, err := testEnv.Start()
	must(err)
	t.Cleanup(func() { must(testEnv.Stop()) })

	managerCfg := rest.CopyConfig(cfg)
	managerCfg.UserAgent = "manager-under-test"
	mgr, err := ctrl.NewManager(managerCfg, ctrl.Options{Metrics: metricsserver.Options{BindAddress: "0"}})
	must(err)
	reconciler := &WebsiteReconciler{Client: mgr.GetClient(), Recorder: mgr.GetEventRecorder("website-operator")}
	must(reconciler.SetupWithManager(mgr))
	ctx := t.Context()
	go mgr.Start(ctx)

	admin, err := client.New(cfg, client.Options{})
	must(err)
	meta := metav1.ObjectMeta{Namespace: "default", Name: "shop"}
	must(admin.Create(ctx, &corev1.Secret{ObjectMeta: meta}))
	must(admin.Create(ctx, &webv1.Website{ObjectMeta: meta, Spec: webv1.WebsiteSpec{Image: "shop", TLSSecret: "shop"}}))
	must(wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		var events corev1.EventList
		err := admin.List(ctx, &events, client.MatchingFields{"reason": "Deployed"})
		return len(events.Items) > 0, err
	}))
}
