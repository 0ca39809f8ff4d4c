package catalog

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// A Listing is one team's hold on an entry. An entry is in the catalog while
// it has one, and a caller sees the union of the listings open to them, so a
// team can neither squat on a URL nor learn that another has listed it.
type Listing struct {
	// Team is empty for the catalog's own listings.
	Team       string     `json:"team,omitempty"`
	Visibility Visibility `json:"visibility"`
	// Approved is the revision that readers get. When it is empty they get
	// the latest.
	Approved Digest    `json:"approved,omitempty"`
	Since    time.Time `json:"since"`
	// RemovedAt makes the listing a tombstone.
	RemovedAt time.Time `json:"removed_at,omitzero"`
}

// Removed reports whether the listing is a tombstone.
func (l Listing) Removed() bool { return !l.RemovedAt.IsZero() }

// Visibility says who may see a listing.
type Visibility string

// A listing is open to every reader, or to its team alone.
const (
	VisibleToAll  Visibility = "all"
	VisibleToTeam Visibility = "team"
)

var teamName = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]{0,62}$`)

// NormalizeListing checks a team's name and a visibility, either of which may
// be empty, and returns them in lower case.
func NormalizeListing(team string, visibility Visibility) (string, Visibility, error) {
	team, visibility = strings.ToLower(strings.TrimSpace(team)), Visibility(strings.ToLower(string(visibility)))
	switch {
	case team != "" && !teamName.MatchString(team):
		return "", "", fmt.Errorf("%q is not a team's name: use up to 63 letters, digits, dots, dashes and underscores", team)
	case visibility != "" && visibility != VisibleToAll && visibility != VisibleToTeam:
		return "", "", fmt.Errorf(`visibility must be "all" or "team", not %q`, visibility)
	case visibility == VisibleToTeam && team == "":
		return "", "", errors.New(`visibility "team" needs a team`)
	default:
		return team, visibility, nil
	}
}
