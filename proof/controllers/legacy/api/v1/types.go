// Package v1 holds the Report API.
// +kubebuilder:object:generate=true
// +groupName=reports.example.com
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/scheme"
)

var (
	GroupVersion  = schema.GroupVersion{Group: "reports.example.com", Version: "v1"}
	SchemeBuilder = &scheme.Builder{GroupVersion: GroupVersion}
	AddToScheme   = SchemeBuilder.AddToScheme
)

func init() {
	SchemeBuilder.Register(&Report{}, &ReportList{})
}

type ReportSpec struct {
	Schedule string `json:"schedule"`
	Query    string `json:"query"`
	// Credentials names the Secret that the query logs in with.
	Credentials string `json:"credentials"`
}

type ReportStatus struct {
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	Runs               int   `json:"runs,omitempty"`
}

// +kubebuilder:object:root=true
// +kubebuilder:subresource:status

// Report is a query that runs on a schedule.
type Report struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   ReportSpec   `json:"spec"`
	Status ReportStatus `json:"status,omitempty"`
}

// +kubebuilder:object:root=true

type ReportList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Report `json:"items"`
}
