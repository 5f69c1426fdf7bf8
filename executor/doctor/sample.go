package doctor

import (
	"strings"

	"copyinto/executor/files"
	"copyinto/planner/plan/fault"
)

// Sample is a rejected row, cut around its bad field.
type Sample struct {
	File string
	Line int64
	// Before and After are the row's text on each side of Marked.
	Before, Marked, After string
}

func sampleOf(file *files.File, reject *fault.Reject, f *fault.Fault) Sample {
	text := reject.Decoded()
	start := min(f.Offset, len(text))
	rest := strings.TrimRight(string(text[start:min(len(text), start+2*longestKept)]), "\r\n")
	end := min(1, len(rest))
	if at := strings.Index(rest, f.Value); f.Value != "" && at >= 0 && at <= 1 {
		end = min(len(rest), len(f.Value)+2*at) // with its quotes, if it has them
	}
	line, _ := reject.Place(f)
	return Sample{
		File: file.Name, Line: line,
		Before: string(text[max(0, start-longestKept):start]), Marked: rest[:end], After: rest[end:],
	}
}
