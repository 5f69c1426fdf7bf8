package files

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"

	"copyinto/grammar/diag"
)

// The first argument of each kind is the location, without secrets.
var (
	// NotFound is a named file that does not exist. Each statement has its own vendor's wording for that.
	NotFound = &diag.Kind{Text: "file '{1}' does not exist"}
	// NotMounted is a location on another machine that no mount or permission reaches.
	NotMounted = &diag.Kind{Text: "'{1}' is not on this machine, and no folder is mounted in its place"}
	// NoStage takes a stage's name, without its @.
	NoStage = &diag.Kind{
		Text:      "stage {1} does not exist, and no folder is mounted in its place",
		Snowflake: diag.Compilation(2003, "02000", "Stage '{1}' does not exist or not authorized."),
	}
	// NotAllowed also takes the action that was refused.
	NotAllowed = &diag.Kind{Text: "this run may not {2} '{1}'"}
	// Escapes is a path that would leave its stage or mount.
	Escapes = &diag.Kind{Text: "the path '{1}' climbs out of its stage or mount"}
	// BadName is a name that a folder on disk cannot hold.
	BadName = &diag.Kind{Text: "'{1}' cannot name a file"}
	// Changed is a file that was rewritten, cut short or replaced during the statement.
	Changed = &diag.Kind{Text: "'{1}' changed while it was being read"}
	// Failed also takes the action, such as "read", and the system's reason.
	Failed = &diag.Kind{Text: "cannot {2} '{1}': {3}"}
	// BadPattern takes a PATTERN and what is wrong with it.
	BadPattern = &diag.Kind{Text: "PATTERN '{1}' is not a regular expression: {2}"}
)

var errChanged = errors.New("changed")

// failure words err with the name that the user knows, in place of a real path or a signed URL.
func (p place) failure(action string, err error) error {
	if _, worded := errors.AsType[*diag.Error](err); worded || errors.Is(err, context.Canceled) {
		return err
	}
	if errors.Is(err, errChanged) {
		return Changed.New(p.url)
	}
	e := Failed.New(p.url, action, p.address.masked(reason(err)))
	if p.remote {
		return e.WithHint("to use a local folder in its place, add " + p.mountFlag())
	}
	e.Cause = err
	return e
}

func reason(err error) string {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return reason(e.Err)
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err.Error()
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err.Error()
	}
	return err.Error()
}
