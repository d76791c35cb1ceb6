package main

import (
	"context"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/tools/record"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	reportsv1 "example.com/report-operator/api/v1"
)

const (
	finalizer   = "reports.example.com/output"
	reportLabel = "reports.example.com/report"
)

type reportReconciler struct {
	client   client.Client
	direct   client.Reader
	recorder record.EventRecorder
}

func addReportController(mgr ctrl.Manager, direct client.Reader) error {
	return ctrl.NewControllerManagedBy(mgr).
		For(&reportsv1.Report{}).
		Owns(&batchv1.CronJob{}).
		Watches(&source.Kind{Type: &batchv1.Job{}}, handler.EnqueueRequestsFromMapFunc(reportOf)).
		Complete(&reportReconciler{client: mgr.GetClient(), direct: direct, recorder: mgr.GetEventRecorderFor("reports")})
}

func reportOf(job client.Object) []ctrl.Request {
	key := client.ObjectKey{Namespace: job.GetNamespace(), Name: job.GetLabels()[reportLabel]}
	return []ctrl.Request{{NamespacedName: key}}
}

func fetch[T client.Object](ctx context.Context, reader client.Reader, namespace, name string, into T) (T, error) {
	return into, reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, into)
}

func (r *reportReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	report, err := fetch(ctx, r.client, req.Namespace, req.Name, &reportsv1.Report{})
	if err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if report.DeletionTimestamp != nil {
		return ctrl.Result{}, r.finalize(ctx, report)
	}
	if controllerutil.AddFinalizer(report, finalizer) {
		return ctrl.Result{}, r.client.Update(ctx, report)
	}
	if err := r.storeQuery(ctx, report); err != nil {
		return ctrl.Result{}, err
	}
	if err := r.schedule(ctx, report); err != nil {
		return ctrl.Result{}, err
	}
	r.recorder.Event(report, corev1.EventTypeNormal, "Scheduled", "The report is scheduled")
	return ctrl.Result{}, r.countRuns(ctx, report)
}

func (r *reportReconciler) storeQuery(ctx context.Context, report *reportsv1.Report) error {
	query := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: report.Namespace, Name: report.Name}}
	_, err := ctrl.CreateOrUpdate(ctx, r.client, query, func() error {
		query.Data = map[string]string{"query": report.Spec.Query}
		return nil
	})
	return err
}

func (r *reportReconciler) schedule(ctx context.Context, report *reportsv1.Report) error {
	namespace, err := fetch(ctx, r.client, "", report.Namespace, &corev1.Namespace{})
	if err != nil {
		return err
	}
	account, err := fetch(ctx, r.direct, report.Namespace, "report-runner", &corev1.ServiceAccount{})
	if err != nil {
		return err
	}
	credentials := &metav1.PartialObjectMetadata{}
	credentials.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Secret"))
	key := client.ObjectKey{Namespace: report.Namespace, Name: report.Spec.Credentials}
	if err := r.client.Get(ctx, key, credentials); err != nil {
		return err
	}

	paused := namespace.Labels["reports.example.com/paused"] == "true"
	cronJob := &batchv1.CronJob{
		TypeMeta: metav1.TypeMeta{APIVersion: "batch/v1", Kind: "CronJob"},
		ObjectMeta: metav1.ObjectMeta{
			Namespace:       report.Namespace,
			Name:            report.Name,
			Annotations:     map[string]string{"credentials": credentials.ResourceVersion},
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(report, reportsv1.GroupVersion.WithKind("Report"))},
		},
		Spec: batchv1.CronJobSpec{Schedule: report.Spec.Schedule, Suspend: &paused},
	}
	cronJob.Spec.JobTemplate.Labels = map[string]string{reportLabel: report.Name}
	cronJob.Spec.JobTemplate.Spec.Template.Spec = corev1.PodSpec{
		ServiceAccountName: account.Name,
		RestartPolicy:      corev1.RestartPolicyNever,
		Containers:         []corev1.Container{{Name: "query", Image: "example.com/query:1"}},
	}
	return r.client.Patch(ctx, cronJob, client.Apply, client.FieldOwner("reports"), client.ForceOwnership)
}

func (r *reportReconciler) countRuns(ctx context.Context, report *reportsv1.Report) error {
	var jobs batchv1.JobList
	err := r.client.List(ctx, &jobs, client.InNamespace(report.Namespace), client.MatchingLabels{reportLabel: report.Name})
	if err != nil {
		return err
	}
	patch := client.MergeFrom(report.DeepCopy())
	report.Status = reportsv1.ReportStatus{ObservedGeneration: report.Generation, Runs: len(jobs.Items)}
	return r.client.Status().Patch(ctx, report, patch)
}

// finalize removes the query and, unless the user marked it to be kept, the volume that holds the output.
func (r *reportReconciler) finalize(ctx context.Context, report *reportsv1.Report) error {
	volume := &unstructured.Unstructured{}
	volume.SetAPIVersion("v1")
	volume.SetKind("PersistentVolumeClaim")
	if err := r.client.Get(ctx, client.ObjectKeyFromObject(report), volume); client.IgnoreNotFound(err) != nil {
		return err
	}
	leftovers := []client.Object{
		&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: report.Namespace, Name: report.Name}},
	}
	if volume.GetName() != "" && volume.GetLabels()["keep"] == "" {
		leftovers = append(leftovers, volume)
	}
	for _, object := range leftovers {
		if err := r.client.Delete(ctx, object); client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	controllerutil.RemoveFinalizer(report, finalizer)
	return r.client.Update(ctx, report)
}
