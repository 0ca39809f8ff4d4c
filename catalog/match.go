package catalog

// A MatchKind is a way in which an entry can match a query.
type MatchKind string

// The kinds of match.
const (
	MatchedWord MatchKind = "word"
	// MatchedGuess is a known word in place of an unknown one.
	MatchedGuess   MatchKind = "guess"
	MatchedMeaning MatchKind = "meaning"
	// In the others, the whole query is the entry's name, or one of its URLs, domains or DIDs.
	MatchedName           MatchKind = "name"
	MatchedClaimedAddress MatchKind = "claimed_address"
	MatchedProvedAddress  MatchKind = "proved_address"
)

// An Explanation accounts for a result's rank. Results are in order of Score,
// which is Points × Reputation × Crowding.
type Explanation struct {
	Score float64 `json:"score"`
	// Points is the sum over Matches.
	Points     float64       `json:"points"`
	Matches    []MatchPoints `json:"matches"`
	Reputation float64       `json:"reputation"`
	// Crowding is below 1 when several results of the same site are ahead.
	Crowding float64 `json:"crowding"`
}

// MatchPoints are what one match adds to a score.
type MatchPoints struct {
	Kind   MatchKind `json:"kind"`
	Text   string    `json:"text,omitempty"`
	Points float64   `json:"points"`
}

// A Highlight is a stretch of a result's text that matches the query.
type Highlight struct {
	// Field is a JSON Pointer into the result, such as "/skills/0/name".
	Field string `json:"field"`
	// Start and End count Unicode code points. End is just past the match.
	Start int `json:"start"`
	End   int `json:"end"`
}

// A Guess is a word that was searched for in place of one that no entry has.
type Guess struct {
	Word string `json:"word"`
	As   string `json:"as"`
}

// Completions are ways to finish the last word of a query, commonest first.
type Completions struct {
	Completions []string `json:"completions"`
}

// A SearchMode says what a search goes by.
type SearchMode string

// The modes of search.
const (
	KeywordMode SearchMode = "keyword"
	// BlendedMode goes by meaning too, when a model is at hand.
	BlendedMode SearchMode = "blended"
)

// A ModelState says how search by meaning is doing.
type ModelState string

// The states of the model.
const (
	ModelNone     ModelState = "none"
	ModelBuilding ModelState = "building"
	ModelReady    ModelState = "ready"
	ModelFailing  ModelState = "failing"
)

// A ModelStatus tells how far the entries that the caller sees have been embedded.
type ModelStatus struct {
	State    ModelState `json:"state"`
	Model    string     `json:"model,omitempty"`
	Embedded int        `json:"embedded"`
	Total    int        `json:"total"`
	// Error is why it is failing. Only an admin is told.
	Error string `json:"error,omitempty"`
}
