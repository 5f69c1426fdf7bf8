// Package page writes the doctor's findings as one self-contained page, for whoever made the files.
package page

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"copyinto/executor/doctor"
	"copyinto/executor/load/digest"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/planner/plan/fault"
	"copyinto/repl/console"
)

//go:embed page.html
var layout string

// Check is what a page is made from.
type Check struct {
	// Loads each have an Account.
	Loads []*doctor.Report
	// IsPartial is set when an error may have kept other loads from running.
	IsPartial bool
	Time      time.Time
	// Mask hides the secrets in a text.
	Mask func(string) string
}

// These keep a page small, however many loads, files and rejects there are.
const (
	loadsShown     = 40
	filesShown     = 60
	filesExplained = 40
	causesShown    = 8
	// reach is how much of a row is shown on each side of its mark.
	reach = 70
)

// Counts divide rows into those that load, those that are rejected, and the sound ones that a failure holds back.
type Counts struct{ Loaded, Rejected, Held int64 }

// Rows is all of them.
func (c Counts) Rows() int64 { return c.Loaded + c.Rejected + c.Held }

func (c *Counts) add(other Counts) {
	c.Loaded, c.Rejected, c.Held = c.Loaded+other.Loaded, c.Rejected+other.Rejected, c.Held+other.Held
}

type pageView struct {
	Counts
	Headline, Summary, Date string
	IsPartial               bool
	Loads                   []loadView
	OtherLoads              int64
}

type loadView struct {
	Counts
	Title, Folder, Warning string
	Findings               []causeView
	Files                  []fileView
	// Others sums the OtherFiles, which are not listed.
	Others     Counts
	OtherFiles int64
	// Place and Fixes are for whoever runs the load.
	Place string
	Fixes []string

	isSound             bool
	files, filesAtFault int64
}

type fileView struct {
	Counts
	Name, Verdict, Tone string
	Strip               *stripView
	Causes              []causeView
	OtherCauses         int64
}

type causeView struct {
	Column, Title, Detail, Change, Files string
	Rows                                 int64
	Examples                             []exampleView
}

type exampleView struct{ Place, Before, Marked, After string }

// Write writes the page.
func Write(w io.Writer, check Check) error {
	functions := template.FuncMap{
		"number": humanize.Comma, "count": session.Count,
		"text": func(text string) string { return diag.Escape(check.Mask(text)) },
	}
	page, err := template.New("page").Funcs(functions).Parse(layout)
	if err != nil {
		return err
	}
	return page.Execute(w, viewOf(check))
}

// IsPage reports whether a file is one that Write wrote.
func IsPage(path string) bool {
	const signature = `<meta name="generator" content="copyinto">`
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 512)) // what cannot be read is no page
	return strings.Contains(string(head), signature)
}

func viewOf(check Check) pageView {
	v := pageView{Date: check.Time.Format("2 January 2006, 15:04 MST"), IsPartial: check.IsPartial}
	var files, filesAtFault int64
	isSound := true
	for _, r := range withoutRepeatedChecks(check.Loads) {
		load := viewOfLoad(r)
		v.add(load.Counts)
		files, filesAtFault, isSound = files+load.files, filesAtFault+load.filesAtFault, isSound && load.isSound
		v.Loads = append(v.Loads, load)
	}
	all := len(v.Loads)
	v.Loads = console.WorstFirst(v.Loads, loadsShown, func(load loadView) bool { return load.isSound })
	v.OtherLoads = int64(all - len(v.Loads))
	shareRoom(v.Loads)
	v.Headline, v.Summary = headlineOf(v.Counts, files, filesAtFault, isSound && !check.IsPartial)
	return v
}

// withoutRepeatedChecks leaves out a validation of files that the scripts also load.
func withoutRepeatedChecks(all []*doctor.Report) []*doctor.Report {
	keyOf := func(r *doctor.Report) string {
		key := []string{r.Account.Table}
		for _, file := range r.Account.Files {
			key = append(key, file.Name)
		}
		return strings.Join(key, "\n")
	}
	loaded := map[string]bool{}
	for _, r := range all {
		if !r.Account.Validates {
			loaded[keyOf(r)] = true
		}
	}
	isRepeated := func(r *doctor.Report) bool { return r.Account.Validates && loaded[keyOf(r)] }
	return slices.DeleteFunc(slices.Clone(all), isRepeated)
}

// shareRoom bounds the files that the whole page lists, and those that it explains. Each load keeps a few.
func shareRoom(loads []loadView) {
	const least = 3
	listed, explained := max(filesShown/max(len(loads), 1), least), 0
	for i := range loads {
		load := &loads[i]
		all := int64(len(load.Files))
		load.Files = console.WorstFirst(load.Files, listed, func(f fileView) bool { return f.Tone == good })
		load.OtherFiles, load.Others = all-int64(len(load.Files)), load.Counts
		for n := range load.Files {
			f := &load.Files[n]
			load.Others.add(Counts{-f.Loaded, -f.Rejected, -f.Held})
			if f.Causes != nil {
				explained++
			}
			if explained > filesExplained && len(f.Causes) > 1 {
				f.Causes, f.OtherCauses = f.Causes[:1], f.OtherCauses+int64(len(f.Causes)-1)
			}
		}
	}
}

func viewOfLoad(r *doctor.Report) loadView {
	a := r.Account
	fails := a.Fails && !a.Validates || r.Fails
	v := loadView{Title: titleOf(r), Place: r.Place, files: int64(len(a.Files))}
	var names []string
	for _, file := range a.Files {
		names = append(names, file.Name)
	}
	v.Folder = console.SharedFolder(names)
	for _, file := range a.Files {
		own := viewOfFile(file, v.Folder, fails)
		v.add(own.Counts)
		if own.Rejected > 0 {
			v.filesAtFault++
		}
		v.Files = append(v.Files, own)
	}
	v.Warning = warningOf(a, fails, v.Rejected)
	for _, cause := range r.Causes {
		if cause.Fix != "" && !slices.Contains(v.Fixes, cause.Fix) {
			v.Fixes = append(v.Fixes, diag.Clip(cause.Fix, 300))
		}
		if isHabit(cause, v.Rejected) {
			v.Findings = append(v.Findings, viewOfHabit(cause, v.Folder))
		}
	}
	v.Findings, v.Fixes = v.Findings[:min(len(v.Findings), 2*causesShown)], v.Fixes[:min(len(v.Fixes), 2*causesShown)]
	v.isSound = !fails && v.Rejected == 0 && len(r.Causes) == 0
	return v
}

func viewOfFile(file *doctor.FileAccount, folder string, loadFails bool) fileView {
	v := fileView{Name: strings.TrimPrefix(file.Name, folder)}
	v.Rejected = file.Rejects.Rows
	v.Loaded = max(file.Rows-v.Rejected, 0)
	if loadFails || file.IsDropped {
		v.Loaded, v.Held = 0, v.Loaded
	}
	v.Verdict, v.Tone = verdictOf(v.Counts)
	if v.Rejected == 0 {
		return v
	}
	v.Strip = viewOfStrip(file.Strip, v.Rows())
	causes := file.Rejects.Causes()
	for _, cause := range causes[:min(len(causes), causesShown)] {
		own := causeView{Column: cause.Column, Rows: cause.Rows}
		own.Title, own.Change = wordsFor(cause)
		for _, example := range cause.Examples {
			// The separator at which a count goes wrong is rarely the one to blame.
			if cause.Kind == fault.ColumnCount {
				example.Before, example.Marked, example.After = "", "", example.Before+example.Marked+example.After
			}
			own.Examples = append(own.Examples, viewOfSample(example.Sample, "Line "+humanize.Comma(example.Line)))
		}
		v.Causes = append(v.Causes, own)
	}
	v.OtherCauses = int64(len(causes) - len(v.Causes))
	return v
}

func viewOfHabit(cause doctor.Cause, folder string) causeView {
	v := causeView{Column: cause.Column}
	v.Title, v.Detail, v.Change = wordsForHabit(cause)
	var names []string
	for _, name := range cause.Files {
		names = append(names, strings.TrimPrefix(name, folder))
	}
	v.Files = doctor.ListOf(names)
	if len(cause.Samples) > 0 {
		first := cause.Samples[0]
		place := fmt.Sprintf("%s, line %s", strings.TrimPrefix(first.File, folder), humanize.Comma(first.Line))
		v.Examples = []exampleView{viewOfSample(first, place)}
	}
	return v
}

func viewOfSample(s digest.Sample, place string) exampleView {
	if len(s.Before) > reach {
		s.Before = "..." + strings.ToValidUTF8(s.Before[len(s.Before)-reach:], "")
	}
	return exampleView{place, s.Before, diag.Clip(s.Marked, reach), diag.Clip(s.After, reach)}
}
