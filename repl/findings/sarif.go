// Package findings writes what check and doctor find as SARIF 2.1.0, which code hosts show in a pull request.
package findings

import (
	"encoding/json"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"copyinto/executor/session"
	"copyinto/grammar/diag"
)

// SARIF is the format's name on the command line.
const SARIF = "sarif"

// Level is how grave a finding is.
type Level string

// The levels.
const (
	Error   Level = "error"
	Warning Level = "warning"
)

// Rule is a kind of finding.
type Rule struct{ ID, Description string }

// The rules for a script's own statements.
var (
	Mistake      = Rule{"script/error", "A statement fails"}
	NotSupported = Rule{"script/not_supported", "A statement cannot run in copyinto"}
	Doubtful     = Rule{"script/warning", "A statement may not run on the server"}
)

// OfLoad is the rule for one of the doctor's codes.
func OfLoad(code string) Rule {
	return Rule{"load/" + code, "A load rejects or damages rows: " + strings.ReplaceAll(code, "_", " ")}
}

// Finding is something to tell about a place in a script. Its text must hold no secret.
type Finding struct {
	Rule  Rule
	Level Level
	Text  string
	// Site has no Source where there is no place.
	Site session.Site
}

type message struct {
	Text string `json:"text"`
}

type rule struct {
	ID          string  `json:"id"`
	Description message `json:"shortDescription"`
}

type result struct {
	Rule      string     `json:"ruleId"`
	Level     Level      `json:"level"`
	Message   message    `json:"message"`
	Locations []location `json:"locations,omitempty"`
}

type location struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region region `json:"region"`
	} `json:"physicalLocation"`
}

type region struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn"`
	EndLine     int `json:"endLine,omitempty"`
	EndColumn   int `json:"endColumn,omitempty"`
}

type run struct {
	Tool struct {
		Driver struct {
			Name    string `json:"name"`
			Version string `json:"version,omitempty"`
			Rules   []rule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	ColumnKind string   `json:"columnKind"`
	Results    []result `json:"results"`
}

type log struct {
	Schema  string `json:"$schema"`
	Version string `json:"version"`
	Runs    []run  `json:"runs"`
}

const schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

// markup is what SARIF reads in a message as a placeholder or a link.
var markup = strings.NewReplacer("{", "{{", "}", "}}", "](", `\](`)

// WriteSARIF writes one log. The scripts are named from dir, which a code host takes to be the repository's root.
func WriteSARIF(w io.Writer, version, dir string, all []Finding) error {
	r := run{ColumnKind: "unicodeCodePoints", Results: []result{}}
	driver := &r.Tool.Driver
	driver.Name, driver.Version, driver.Rules = "copyinto", version, []rule{}
	for _, f := range all {
		if own := (rule{f.Rule.ID, message{f.Rule.Description}}); !slices.Contains(driver.Rules, own) {
			driver.Rules = append(driver.Rules, own)
		}
		locations := locate(dir, f.Site)
		if locations == nil && f.Site.Source != nil {
			f.Text = f.Site.Place() + ": " + f.Text
		}
		text := markup.Replace(diag.EscapeLines(f.Text)) // a viewer decodes JSON's own escapes
		r.Results = append(r.Results, result{f.Rule.ID, f.Level, message{text}, locations})
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(log{schema, "2.1.0", []run{r}})
}

// locate gives no location for SQL that is in no file, such as that of -c.
func locate(dir string, site session.Site) []location {
	if site.Source == nil {
		return nil
	}
	name := site.Source.ScriptName(site.Span.Start)
	path := filepath.FromSlash(strings.ReplaceAll(name, `\`, "/"))
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if _, err := os.Stat(path); err != nil {
		return nil
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
	if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
		address = url.URL{Path: filepath.ToSlash(relative)}
	}
	var l location
	start, end := site.Source.ScriptPosition(site.Span.Start), site.Source.ScriptPosition(site.Span.End)
	l.Physical.Artifact.URI = address.String()
	l.Physical.Region = region{StartLine: start.Line, StartColumn: start.Column}
	if site.Span.End > site.Span.Start && site.Source.ScriptName(site.Span.End) == name {
		l.Physical.Region.EndLine, l.Physical.Region.EndColumn = end.Line, end.Column
	}
	return []location{l}
}
