package load

import (
	"bytes"
	"cmp"
	"strings"

	"copyinto/executor/history/ledger"
	"copyinto/planner/plan"
	"copyinto/planner/value/charset"
)

// under is the location of a name inside a folder.
func under(folder plan.Location, name string) plan.Location {
	folder.Path = strings.TrimRight(folder.Path, `/\`)
	if folder.Path != "" {
		folder.Path += "/"
	}
	folder.Path += name
	return folder
}

// withSuffix lengthens a file's name, which in a URL ends before the query.
func withSuffix(file plan.Location, suffix string) plan.Location {
	if file.Path != "" {
		file.Path += suffix
	} else {
		file.URL.Path += suffix
	}
	return file
}

// encode gives text in a data file's character set, or nil if that cannot hold it.
func encode(file *ledger.File, text string) []byte {
	set := cmp.Or(charset.Lookup(file.Charset), charset.UTF8)
	if set == charset.UTF8 {
		return []byte(text)
	}
	encoded, _ := set.Encoding.NewEncoder().Bytes([]byte(text))
	return encoded
}

// missingTerminator returns a row terminator for a record that has none, so that the next does not join it.
func missingTerminator(p *plan.Load, file *ledger.File, record []byte) []byte {
	terminators := p.Format.Delimited.RowTerminators
	if p.Format.Type != plan.Delimited {
		terminators = []string{"\n"}
	}
	var missing []byte
	for _, terminator := range terminators {
		encoded := encode(file, terminator)
		if bytes.HasSuffix(record, encoded) {
			return nil
		}
		if missing == nil || terminator == "\n" {
			missing = encoded
		}
	}
	return missing
}
