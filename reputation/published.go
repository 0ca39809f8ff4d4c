package reputation

import (
	"time"

	"github.com/vouchdex/vouchdex/catalog"
)

// Published is a reputation with what is needed, beside the registry's log, to
// work out its outcomes again.
type Published struct {
	catalog.ReputationDetail
	Inputs Inputs `json:"inputs"`
}

// Inputs are the parts of a score that are not reports.
type Inputs struct {
	Settings Settings `json:"settings"`
	// LogSize is how many entries the log had. Later reports do not count.
	LogSize int64 `json:"log_size"`
	// Lineage is the agent, then its predecessor, then that one's.
	Lineage []Ancestor `json:"lineage"`
}

// An Ancestor is a [History] without its reports.
type Ancestor struct {
	ID catalog.ID `json:"id"`
	Subject
	SuccessesFrom time.Time `json:"successes_from,omitzero"`
}
