package protocol

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/vouchdex/vouchdex/catalog"
	"github.com/vouchdex/vouchdex/internal/jsondoc"
)

const (
	// MaxSkills is several times the longest real tool list, of 1,076.
	MaxSkills = 5000
	// maxResources lets a shop list its products.
	maxResources = 1000
	// maxTags bounds what one entry adds to the tag facet.
	maxTags = 200
)

// A Reading is what a [Reader] took from one descriptor.
type Reading struct {
	Protocol catalog.Protocol
	// Document is the descriptor without its credentials, and Redacted says
	// whether it had any.
	Document jsondoc.Value
	Redacted bool
	// Base is the URL against which relative ones are resolved.
	Base string

	Profile catalog.Profile
	Version string
	Release *catalog.Release
	// Key is the descriptor's own name for itself, if its format has one.
	Key string
	// Signed means that the descriptor carries a signature, good or bad.
	Signed   bool
	Links    []Link
	Findings Findings

	// skillIDs holds, for each id in use, the last number that set a repeat apart.
	skillIDs map[string]int
}

// AddSkill adds a skill under an id that no other has, and returns that id.
// Either of the id and the name stands in for the other.
func (r *Reading) AddSkill(skill catalog.Skill) string {
	skill.ID, skill.Name = cmp.Or(skill.ID, skill.Name), cmp.Or(skill.Name, skill.ID)
	switch {
	case skill.ID == "":
		r.Findings.Add(namelessSkill, "a skill has neither an id nor a name, and was left out")
		return ""
	case len(r.Profile.Skills) == MaxSkills:
		r.Findings.Add(tooMany, "only the first %d skills were read", MaxSkills)
		return ""
	}
	skill.ID = r.claimSkillID(skill.ID)
	r.Profile.Skills = append(r.Profile.Skills, skill)
	return skill.ID
}

// HasSkill reports whether a skill was added under this id.
func (r *Reading) HasSkill(id string) bool { return r.skillIDs[id] > 0 }

// RemoveSkill removes the skill with this id.
func (r *Reading) RemoveSkill(id string) {
	r.Profile.Skills = slices.DeleteFunc(r.Profile.Skills, func(s catalog.Skill) bool { return s.ID == id })
	delete(r.skillIDs, id)
}

// ClearOffer removes every skill and resource.
func (r *Reading) ClearOffer() { r.Profile.Skills, r.Profile.Resources, r.skillIDs = nil, nil, nil }

func (r *Reading) claimSkillID(wanted string) string {
	if r.skillIDs == nil {
		r.skillIDs = map[string]int{}
	}
	id := wanted
	for r.HasSkill(id) {
		r.skillIDs[wanted]++
		id = wanted + "-" + strconv.Itoa(r.skillIDs[wanted])
	}
	r.skillIDs[id] = 1
	return id
}

// CheckSkillID reports an id that an earlier skill has, in a protocol where
// clients pick a skill by its id.
func (r *Reading) CheckSkillID(id string) {
	if r.HasSkill(id) {
		r.Findings.Add(duplicateSkill, "more than one skill is called %q", id)
	}
}

// AddResource adds a resource, unless it is empty.
func (r *Reading) AddResource(resource catalog.Resource) {
	switch {
	case resource == catalog.Resource{}:
	case len(r.Profile.Resources) == maxResources:
		r.Findings.Add(tooMany, "only the first %d resources were read", maxResources)
	default:
		r.Profile.Resources = append(r.Profile.Resources, resource)
	}
}

// AddCapability adds a filter word to the sorted capabilities, if has is true.
func (r *Reading) AddCapability(word string, has bool) {
	if has {
		r.Profile.Capabilities = insertSorted(r.Profile.Capabilities, word)
	}
}

// AddTags adds tags, in lower case, to the profile's sorted tags.
func (r *Reading) AddTags(tags []string) {
	for _, tag := range tags {
		if len(r.Profile.Tags) < maxTags {
			r.Profile.Tags = insertSorted(r.Profile.Tags, strings.ToLower(tag))
		}
	}
}

func insertSorted(set []string, word string) []string {
	i, found := slices.BinarySearch(set, word)
	if found {
		return set
	}
	return slices.Insert(set, i, word)
}

// Set returns words sorted and without repeats or an empty one, reusing the slice.
func Set(words []string) []string {
	slices.Sort(words)
	return slices.DeleteFunc(slices.Compact(words), func(word string) bool { return word == "" })
}
