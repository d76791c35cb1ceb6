// The report operator runs queries on a schedule. It is built on controller-runtime 0.14, and watches one namespace.
package main

import (
	"flag"
	"log"
	"os"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/leaderelection/resourcelock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	reportsv1 "example.com/report-operator/api/v1"
)

var scheme = runtime.NewScheme()

func init() {
	utilruntime.Must(clientgoscheme.AddToScheme(scheme))
	utilruntime.Must(reportsv1.AddToScheme(scheme))
}

func main() {
	metricsAddress := flag.String("metrics-bind-address", "0", "Where to serve metrics, or 0 for nowhere.")
	leaderElect := flag.Bool("enable-leader-election", false, "Let only one replica work at a time.")
	flag.Parse()
	ctrl.SetLogger(zap.New())

	options := ctrl.Options{
		Scheme:                     scheme,
		MetricsBindAddress:         *metricsAddress,
		LeaderElection:             *leaderElect,
		LeaderElectionID:           "report-operator-lock",
		LeaderElectionNamespace:    os.Getenv("POD_NAMESPACE"),
		LeaderElectionResourceLock: resourcelock.ConfigMapsLeasesResourceLock,
		ClientDisableCacheFor:      []client.Object{&corev1.ConfigMap{}},
	}
	if namespace, ok := os.LookupEnv("WATCH_NAMESPACE"); ok {
		options.Namespace = namespace
	}
	config := ctrl.GetConfigOrDie()
	mgr, err := ctrl.NewManager(config, options)
	if err != nil {
		log.Fatal(err)
	}
	direct, err := client.New(config, client.Options{Scheme: scheme, Mapper: mgr.GetRESTMapper()})
	if err != nil {
		log.Fatal(err)
	}

	if err := addReportController(mgr, direct); err != nil {
		log.Fatal(err)
	}
	if os.Getenv("PRUNE_FAILED_PODS") == "true" {
		if err := addPruner(mgr); err != nil {
			log.Fatal(err)
		}
	}
	if err := mgr.Start(ctrl.SetupSignalHandler()); err != nil {
		log.Fatal(err)
	}
}
