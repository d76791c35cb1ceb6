// Package v1 holds the Queue API.
// +kubebuilder:object:generate=true
// +groupName=queues.example.com
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/scheme"
)

var (
	GroupVersion  = schema.GroupVersion{Group: "queues.example.com", Version: "v1"}
	SchemeBuilder = &scheme.Builder{GroupVersion: GroupVersion}
	AddToScheme   = SchemeBuilder.AddToScheme
)

func init() {
	SchemeBuilder.Register(&Queue{}, &QueueList{})
}

type QueueSpec struct {
	Image        string `json:"image"`
	Replicas     int32  `json:"replicas"`
	StorageClass string `json:"storageClass"`
}

type QueueStatus struct {
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	Zones              int   `json:"zones,omitempty"`
	Constrained        bool  `json:"constrained,omitempty"`
}

// +kubebuilder:object:root=true
// +kubebuilder:subresource:status

// Queue is a cluster of message brokers.
type Queue struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   QueueSpec   `json:"spec"`
	Status QueueStatus `json:"status,omitempty"`
}

// +kubebuilder:object:root=true

type QueueList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Queue `json:"items"`
}
