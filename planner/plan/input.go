package plan

// Input selects the files of a load.
type Input struct {
	Locations []Location
	// Files are exact names under the location. They override Pattern.
	Files []string
	// Pattern is a regular expression that the whole path must match.
	Pattern string
}

// Match is how a location's path selects files.
type Match uint8

const (
	MatchExact     Match = iota // one file
	MatchPrefix                 // a string prefix, as in a stage
	MatchWildcards              // * within a segment and a final /**; a folder gives its own files
	MatchRecursive              // as MatchWildcards, but a folder gives everything below it
	MatchGlob                   // a shell's *, ?, [], {} and **; a folder gives its own files
)

// Location is a place that holds files.
type Location struct {
	// Stage is the resolved name of the stage, such as "@DB.S.NAME", "@~" or "@DB.S.%T"; "" for none.
	Stage string
	// Folder is an internal stage's folder, relative to the database's own.
	Folder string
	// URL is an external stage's URL, a data source's location, or the whole URL or path; "-" is standard input.
	// It may hold secrets: read its parts, and show it, through ParseURL.
	URL string
	// Endpoint is the host of an S3-compatible service.
	Endpoint string `json:",omitempty"`
	// Path follows the stage or URL, after a slash, and cannot leave it.
	Path  string
	Match Match
	// Credentials live only as long as the run. The keys are the vendors' own, in upper case:
	// AWS_KEY_ID, AWS_SECRET_KEY, AWS_TOKEN and AZURE_SAS_TOKEN, or IDENTITY and SECRET.
	Credentials map[string]string `json:"-"`
}

// Codec says how a file's bytes become UTF-8 text.
type Codec struct {
	// Compression is "AUTO" (by content), "BY_EXTENSION", "NONE" or a codec's name.
	Compression string
	// Encoding names a character set; "" is UTF-8, or what a byte-order mark says.
	Encoding          string
	KeepByteOrderMark bool
	ReplaceInvalid    bool
}
