// The queue operator runs message brokers. It is built on current controller-runtime, and watches every namespace.
package main

import (
	"flag"
	"log"
	"os"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/metrics/filters"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	queuesv1 "example.com/queue-operator/api/v1"
)

func main() {
	var metricsAddress string
	var leaderElect, metricsAuth, networkPolicies bool
	flag.StringVar(&metricsAddress, "metrics-bind-address", "0", "Where to serve metrics, or 0 for nowhere.")
	flag.BoolVar(&metricsAuth, "metrics-auth", true, "Serve metrics only to authorized callers.")
	flag.BoolVar(&leaderElect, "leader-elect", false, "Let only one replica work at a time.")
	flag.BoolVar(&networkPolicies, "network-policies", false, "Isolate each queue's brokers.")
	flag.Parse()
	ctrl.SetLogger(zap.New())
	ctx := ctrl.SetupSignalHandler()
	ownNamespace := os.Getenv("POD_NAMESPACE")

	scheme := runtime.NewScheme()
	utilruntime.Must(clientgoscheme.AddToScheme(scheme))
	utilruntime.Must(queuesv1.AddToScheme(scheme))

	metrics := metricsserver.Options{BindAddress: metricsAddress}
	if metricsAuth {
		metrics.FilterProvider = filters.WithAuthenticationAndAuthorization
	}

	mgr, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{
		Scheme:                  scheme,
		Metrics:                 metrics,
		LeaderElection:          leaderElect,
		LeaderElectionID:        "queue-operator",
		LeaderElectionNamespace: ownNamespace,
		Cache: cache.Options{
			ByObject: map[client.Object]cache.ByObject{
				&corev1.ConfigMap{}: {Namespaces: map[string]cache.Config{ownNamespace: {}}},
			},
		},
		Client: client.Options{
			Cache: &client.CacheOptions{DisableFor: []client.Object{&corev1.Secret{}}},
		},
	})
	if err != nil {
		log.Fatal(err)
	}

	reconciler := &QueueReconciler{
		Client:          mgr.GetClient(),
		APIReader:       mgr.GetAPIReader(),
		Recorder:        mgr.GetEventRecorder("queue-operator"),
		OwnNamespace:    ownNamespace,
		NetworkPolicies: networkPolicies,
	}
	if err := reconciler.SetupWithManager(ctx, mgr); err != nil {
		log.Fatal(err)
	}
	if err := mgr.Start(ctx); err != nil {
		log.Fatal(err)
	}
}
