package service

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/projection"
	"github.com/vouchdex/vouchdex/internal/store"
)

// A Role is what a caller may do. Each includes those before it.
type Role int

// The roles.
const (
	Anonymous Role = iota
	Reader
	Publisher
	Admin
)

var roleNames = []string{Anonymous: "anonymous", Reader: "reader", Publisher: "publisher", Admin: "admin"}

func (r Role) String() string { return roleNames[r] }

// UnmarshalText reads a role that can be granted.
func (r *Role) UnmarshalText(text []byte) error {
	at := slices.Index(roleNames, strings.ToLower(string(text)))
	if at <= int(Anonymous) {
		return fmt.Errorf("%q is not a role: use %s", text, strings.Join(roleNames[Reader:], ", "))
	}
	*r = Role(at)
	return nil
}

// A Caller is whoever makes a request. The zero Caller is anonymous.
type Caller struct {
	Role  Role
	Teams []string
	// DID signed the request. By itself it grants nothing.
	DID string
	// Address is the client's IP address, by which strangers are rate-limited.
	Address string
}

// Admit refuses a caller who may see nothing of this registry.
func (s *Service) Admit(caller Caller) error {
	if s.options.Public {
		return nil
	}
	return require(caller, Reader)
}

func require(caller Caller, role Role) error {
	switch {
	case caller.Role >= role:
		return nil
	case caller.Role == Anonymous:
		return refuse(Unauthenticated, "unauthenticated", "this needs a credential: send a token as Authorization: Bearer")
	default:
		return refuse(Forbidden, "forbidden", "this needs the %s role, and the caller's is %s", role, caller.Role)
	}
}

// audiences returns those that the caller belongs to. They decide what a
// search shows, and through [Caller.sees] what everything else does.
func (c Caller) audiences() []string {
	if c.Role == Admin {
		return []string{projection.Operators}
	}
	audiences := []string{projection.Everyone}
	for _, team := range c.Teams {
		audiences = append(audiences, projection.Team(team))
	}
	return audiences
}

func (c Caller) sees(listing catalog.Listing) bool {
	mine := c.audiences()
	return slices.ContainsFunc(projection.Audiences(listing), func(audience string) bool { return slices.Contains(mine, audience) })
}

// manages reports whether the caller may add and remove a team's listings.
func (c Caller) manages(team string) bool {
	return c.Role == Admin || c.Role >= Publisher && slices.Contains(c.Teams, team)
}

// mayReachPrivate reports whether the caller's targets may use network.allow.
func (c Caller) mayReachPrivate() bool { return c.Role >= Publisher }

// A visible is an entry, and those of its listings that a caller sees.
type visible struct {
	store.Record
	listings []catalog.Listing
	// since is where the caller's view of the history starts: in a private
	// catalog, at their oldest listing. It is zero for the whole history.
	since time.Time
}

// find returns an entry if the caller may see it.
func (s *Service) find(tx *store.Tx, caller Caller, id catalog.ID) (visible, error) {
	if err := s.Admit(caller); err != nil {
		return visible{}, err
	}
	if id = catalog.ID(strings.ToLower(strings.TrimSpace(string(id)))); len(id) != catalog.IDLength {
		return visible{}, errNoAgent
	}
	record, ok := tx.Resolve(id)
	if !ok || !record.Shown() {
		return visible{}, errNoAgent
	}
	listings := slices.DeleteFunc(tx.Listings(record.ID), func(l catalog.Listing) bool { return !caller.sees(l) })
	if len(listings) == 0 {
		return visible{}, errNoAgent
	}
	found := visible{Record: record, listings: listings}
	if !s.options.Public && caller.Role != Admin {
		found.since = slices.MinFunc(listings, func(a, b catalog.Listing) int { return a.Since.Compare(b.Since) }).Since
	}
	return found, nil
}

// Listing is the listing that a caller asks for. Both members may be empty.
type Listing struct {
	Team       string
	Visibility catalog.Visibility
}

// claim decides the listing that a caller's submission or import makes.
func (s *Service) claim(caller Caller, asked Listing) (store.Claim, error) {
	if asked.Team == "" && caller.Role == Publisher && len(caller.Teams) == 1 {
		asked.Team = caller.Teams[0]
	}
	team, visibility, err := catalog.NormalizeListing(asked.Team, asked.Visibility)
	if err != nil {
		return store.Claim{}, invalidParameter("%v", err)
	}
	if !s.options.Public || team != "" {
		if err := require(caller, Publisher); err != nil {
			return store.Claim{}, err
		}
	}
	if team != "" && !caller.manages(team) {
		return store.Claim{}, refuse(Forbidden, "forbidden", "the caller is not a publisher of the team %q", team)
	}
	claim := store.Claim{Team: team, Visibility: cmp.Or(visibility, catalog.VisibleToAll), KeepVisibility: visibility == ""}
	if caller.Role < Publisher {
		claim.Stranger = network(caller.Address)
	}
	return claim, nil
}

// admitToLog keeps the Merkle log of a private catalog to admins: even its
// salted leaves tell how much goes on, and when.
func (s *Service) admitToLog(caller Caller) error {
	if s.options.Public {
		return nil
	}
	return require(caller, Admin)
}

// seesHistory reports whether the caller may see what is logged about an entry.
// That outlasts its listing, since it still weighs on any successor.
func (s *Service) seesHistory(tx *store.Tx, caller Caller, id catalog.ID) bool {
	record, ok := tx.Resolve(id)
	return ok && (caller.Role == Admin || !record.Blocked && slices.ContainsFunc(tx.ListingsEver(record.ID), caller.sees))
}
