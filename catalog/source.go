package catalog

import "time"

// A SourceStatus says how the syncing of a configured source is going.
type SourceStatus struct {
	Name string `json:"name"`
	// Kind is "mcp_registry", "catalog", "domains" or "folder".
	Kind  string      `json:"kind"`
	State SourceState `json:"state"`
	// Error is why the latest sync failed.
	Error       string    `json:"error,omitempty"`
	LastStart   time.Time `json:"last_start,omitzero"`
	LastSuccess time.Time `json:"last_success,omitzero"`
	NextRun     time.Time `json:"next_run,omitzero"`
	// Read counts the records, documents or targets of the latest sync, and
	// Failed those of them that gave no entry. Findings say why, for the first few.
	Read     int       `json:"read"`
	Failed   int       `json:"failed"`
	Findings []Finding `json:"findings"`
}

// SourceState is where a source is in its round.
type SourceState string

// The states of a source.
const (
	SourcePending SourceState = "pending"
	SourceSyncing SourceState = "syncing"
	SourceOK      SourceState = "ok"
	SourceFailing SourceState = "failing"
)

// A SourceList is the status of every source.
type SourceList struct {
	Sources []SourceStatus `json:"sources"`
}
