package option

import (
	"slices"
	"strings"
	"testing"

	"copyinto/grammar/diag"
	"copyinto/planner/plan"
)

type sample struct {
	first     int64
	separator string
	mode      string
}

var sampleOptions = Table[sample]{
	Owner: "LOAD",
	Errors: Errors{
		Unknown:   &diag.Kind{Text: UnknownText},
		Duplicate: &diag.Kind{Text: DuplicateText},
		BadValue:  &diag.Kind{Text: BadValueText},
	},
	Entries: []Entry[sample]{
		{Name: "FIRSTROW", Takes: IntAtLeast(1), Default: "1", Apply: func(s *sample, v Value) { s.first = v.Int() }},
		{
			Name: "SEPARATOR", Takes: Text, Default: "'|'", Doc: "Ends a field",
			Apply: func(s *sample, v Value) { s.separator = v.Text },
		},
		{Name: "MODE", Takes: Choice("FAST", "CAREFUL"), Apply: func(s *sample, v Value) { s.mode = v.Text }},
		{Name: "TABLOCK", Takes: Nothing, NoEffect: "there is one writer"},
		{Name: "SHUFFLE", Takes: Boolean, Default: "FALSE", NotSupported: "rows keep their order"},
		{Name: "KEY", Takes: Text, Secret: true},
	},
}

func settings(written ...string) []Setting {
	var list []Setting
	for _, text := range written {
		name, literal, hasValue := strings.Cut(text, "=")
		setting := Setting{Name: name}
		if hasValue {
			setting.Value = Literal(literal)
		}
		list = append(list, setting)
	}
	return list
}

func TestDefaultsFillWhatIsNotWritten(t *testing.T) {
	var got sample
	result := sampleOptions.Apply(&got, settings("MODE='fast'", "TABLOCK", "KEY='hunter2'", "SHUFFLE=false"))
	if want := (sample{1, "|", "FAST"}); got != want || result.Err() != nil {
		t.Fatalf("got %+v, %v; want %+v", got, result.Err(), want)
	}
	want := []plan.Option{
		{Name: "FIRSTROW", Value: "1"},
		{Name: "SEPARATOR", Value: "'|'"},
		{Name: "MODE", Value: "'fast'", Written: true},
		{Name: "TABLOCK", Written: true},
		{Name: "SHUFFLE", Value: "false", Written: true},
		{Name: "KEY", Value: "(hidden)", Written: true},
	}
	if !slices.Equal(result.Options, want) {
		t.Errorf("options in force: got %v, want %v", result.Options, want)
	}
}

func TestEveryFaultIsFound(t *testing.T) {
	faulty := settings("SEPARTOR=','", "FIRSTROW=0", "MODE=CARFUL", "TABLOCK", "TABLOCK", "SHUFFLE=TRUE")
	result := sampleOptions.Apply(&sample{}, faulty)
	var got []string
	for _, finding := range result.Findings {
		got = append(got, finding.Error()+"; "+finding.Hint)
	}
	want := []string{
		"LOAD has no option SEPARTOR; did you mean SEPARATOR?",
		"FIRSTROW takes an integer, 1 or more; FIRSTROW takes an integer, 1 or more",
		"MODE takes FAST or CAREFUL; did you mean CAREFUL?",
		"TABLOCK is given twice; ",
		"the option SHUFFLE is not supported; ",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestRepeatsMustAgree(t *testing.T) {
	table := sampleOptions
	table.Errors.AllowRepeats = true
	if err := table.Apply(&sample{}, settings("MODE=fast", "MODE='FAST'")).Err(); err != nil {
		t.Errorf("the same value twice: %v", err)
	}
	if err := table.Apply(&sample{}, settings("MODE=FAST", "MODE=CAREFUL")).Err(); !table.Errors.Duplicate.Is(err) {
		t.Errorf("two values: got %v", err)
	}
}
