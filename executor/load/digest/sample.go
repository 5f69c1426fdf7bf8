package digest

import (
	"strconv"
	"strings"

	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
)

// Sample is a record, cut around the field that is of interest.
type Sample struct {
	File string
	// Line is 0 for a row that came from a query.
	Line int64
	// Before and After are the row's text on each side of Marked.
	Before, Marked, After string
}

const (
	// SamplesKept is how many samples a cause gets.
	SamplesKept = 3
	// longestKept bounds each part of a sample.
	longestKept = 200
)

// Place is the record's file and line.
func (s Sample) Place() string { return s.File + ":" + strconv.FormatInt(s.Line, 10) }

// SampleAt marks some bytes of a record's text.
func SampleAt(file string, line int64, text string, start, length int) Sample {
	clip := func(text string) string { return strings.Clone(text[:min(len(text), longestKept)]) }
	end := min(start+length, len(text))
	return Sample{
		File: file, Line: line,
		Before: clip(text[max(0, start-longestKept):start]), Marked: clip(text[start:end]), After: clip(text[end:]),
	}
}

// SampleOf marks one of a reject's faults.
func SampleOf(file string, reject *fault.Reject, f *fault.Fault) Sample {
	text := strings.TrimRight(value.Alias(reject.Decoded()), "\r\n")
	start, length := min(f.Offset, len(text)), 1
	if at := strings.Index(text[start:], f.Value); f.Value != "" && at >= 0 && at <= 1 {
		length = len(f.Value) + 2*at // with its quotes, if it has them
	}
	line, _ := reject.Place(f)
	return SampleAt(file, line, text, start, length)
}
