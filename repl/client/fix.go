package client

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"copyinto/executor/doctor"
	"copyinto/executor/session"
	"copyinto/grammar/diag"
	"copyinto/repl/mend"
)

// fix is a load's proven edits, at their places in the scripts.
type fix struct {
	diagnosis
	// index is the load's among those of its rehearsal.
	index   int
	changes []mend.Change
}

// refusal is why a load's fix is not written.
type refusal struct {
	diagnosis
	reason error
}

// fixer edits the held scripts, in memory.
type fixer struct {
	*Client
	// keptFormats are those that a fix has had to leave alone.
	keptFormats []string
	// first is the rehearsal of the scripts as they were.
	first *rehearsal
	made  []fix
	// refused are those of the latest round, and refusedFirst those whose places are in the scripts as they were.
	refused, refusedFirst []refusal
}

// mostRounds bounds the search for fixes that only show once others are made.
const mostRounds = 4

// editScripts makes fixes until the scripts need no more that can be made.
func (c *Client) editScripts(ctx context.Context, showsErrors bool) (*fixer, error) {
	f := &fixer{Client: c}
	for round := range mostRounds {
		fixes, after, err := f.findFixes(ctx, showsErrors)
		if round == 0 {
			f.refusedFirst = f.refused
		}
		if err != nil || len(fixes) == 0 {
			return f, err
		}
		changes := changesOf(fixes)
		for _, file := range c.held.Files {
			file.Text = file.With(changes)
		}
		f.made = append(f.made, fixes...)
		if !slices.ContainsFunc(after.loads, func(load diagnosis) bool { return load.FixedSQL != "" }) {
			f.refused = nil // other fixes have mended those loads too
			break
		}
	}
	return f, nil
}

func changesOf(fixes []fix) (changes []mend.Change) {
	for _, one := range fixes {
		changes = append(changes, one.changes...)
	}
	return changes
}

// findFixes gives those that hold when the edited scripts are run as they are written, and that rehearsal.
// Where a change to a shared file format does harm, it starts again without that.
func (f *fixer) findFixes(ctx context.Context, showsErrors bool) (fixes []fix, after *rehearsal, err error) {
	for {
		kept := len(f.keptFormats)
		mode := doctor.Mode{ForEditing: true, KeptFormats: f.keptFormats}
		found, err := f.rehearseAgain(ctx, mode, showsErrors && f.first == nil)
		if err != nil {
			return nil, nil, err
		}
		if f.first == nil {
			f.first = found
		}
		f.Console.Secrets, f.refused = found.secrets, nil
		fixes = f.place(found)
		if len(fixes) > 0 && len(f.keptFormats) == kept {
			fixes, after, err = f.confirm(ctx, found, fixes)
		}
		if err != nil || len(f.keptFormats) == kept {
			return fixes, after, err
		}
	}
}

var errConflict = errors.New("the same text runs more than once, and needs another fix each time")

// place finds each proven fix's places in the scripts.
func (f *fixer) place(found *rehearsal) (fixes []fix) {
	for i, load := range found.loads {
		if load.FixedSQL == "" {
			continue
		}
		one := fix{diagnosis: load, index: i}
		err := f.placeEdits(&one, found)
		for _, change := range one.changes {
			if err == nil && slices.ContainsFunc(changesOf(fixes), change.Conflicts) {
				err = errConflict
			}
		}
		if err != nil {
			f.refuse(one, err)
		} else {
			fixes = append(fixes, one)
		}
	}
	return fixes
}

func (f *fixer) placeEdits(one *fix, found *rehearsal) error {
	switch {
	case !one.Proven:
		return errors.New("it is not proven: " + one.Unproven)
	case one.Edits == nil:
		return errors.New(one.Unfit)
	}
	for _, edit := range one.Edits {
		if edit.Format != "" && f.held.Uses(edit.Dialect, edit.Format) > checkedUses(found, edit.Format) {
			return fmt.Errorf("the file format %s has uses that the doctor cannot check", edit.Format)
		}
		changes, err := f.held.Place(edit, one.inScript)
		if err != nil {
			return err
		}
		one.changes = append(one.changes, changes...)
	}
	return nil
}

// checkedUses counts the statements that read by a file format, and whose values the doctor compares.
func checkedUses(found *rehearsal, format string) int {
	users := map[string]bool{}
	for _, load := range found.loads {
		if load.Searched && strings.EqualFold(load.Format, format) {
			users[load.inScript.Place()+load.Table] = true
		}
	}
	return len(users)
}

// refuse gives up a fix. If that would have changed a file format, the load may yet take the options itself.
func (f *fixer) refuse(one fix, reason error) {
	f.refused = append(f.refused, refusal{one.diagnosis, reason})
	f.keepFormatsOf(one)
}

func (f *fixer) keepFormatsOf(one fix) {
	for _, edit := range one.Edits {
		if edit.Format != "" && !slices.Contains(f.keptFormats, edit.Format) {
			f.keptFormats = append(f.keptFormats, edit.Format)
		}
	}
}

// confirm runs the edited scripts with no help from the doctor, and drops fixes until the rest hold.
func (f *fixer) confirm(ctx context.Context, found *rehearsal, fixes []fix) ([]fix, *rehearsal, error) {
	asWritten, kept := doctor.Mode{AsWritten: true, ForEditing: true, KeptFormats: f.keptFormats}, len(f.keptFormats)
	before, err := f.rehearseAgain(ctx, asWritten, false)
	if err != nil {
		return nil, nil, err
	}
	f.keepFormatsThatMakeWork(before, fixes)
	defer func() { f.held.changes = nil }()
	for len(fixes) > 0 && len(f.keptFormats) == kept {
		f.held.changes = changesOf(fixes)
		after, err := f.rehearseAgain(ctx, asWritten, false)
		if err != nil {
			return nil, nil, err
		}
		culprit, reason := comparison{before, found, after, fixes}.firstFault()
		if reason == nil {
			return fixes, after, nil
		}
		f.refuse(fixes[culprit], reason)
		fixes = slices.Delete(fixes, culprit, culprit+1)
	}
	return nil, nil, nil
}

// keepFormatsThatMakeWork spares a load that is sound as written from needing a fix because of another's.
func (f *fixer) keepFormatsThatMakeWork(before *rehearsal, fixes []fix) {
	for i, one := range fixes {
		if was, ran := before.find(one.diagnosis); !ran || was.FixedSQL != "" {
			continue
		}
		for _, earlier := range fixes[:i] {
			f.keepFormatsOf(earlier)
		}
	}
}

func (f *fixer) editedFiles() []*mend.File {
	isUnchanged := func(file *mend.File) bool { return file.Text == file.Original }
	return slices.DeleteFunc(slices.Clone(f.held.Files), isUnchanged)
}

var warnUnwritten = &diag.Kind{Text: "{1}: its fix is left out, as {2}"}

// warnOfRefusals names the loads by their places in the edited scripts, or else in the scripts as they were.
func (f *fixer) warnOfRefusals(inEdited bool) {
	refused := f.refused
	if !inEdited {
		refused = slices.DeleteFunc(slices.Clone(f.refusedFirst), func(r refusal) bool {
			return !slices.ContainsFunc(f.refused, func(still refusal) bool { return still.Statement == r.Statement })
		})
	}
	said := map[string]bool{}
	for _, r := range refused {
		if warning := warnUnwritten.New(r.inScript.Place(), r.reason.Error()); !said[warning.Error()] {
			said[warning.Error()] = true
			f.Console.Warn(warning, false)
		}
	}
}

// showDiff prints the edits, with no secret.
func (f *fixer) showDiff() error {
	for _, file := range f.editedFiles() {
		mask := func(text string) string { return f.Console.Secrets.MaskScript(f.made[0].Edits[0].Dialect, text) }
		name := filepath.ToSlash(filepath.Clean(file.Name))
		diff := udiff.Unified("a/"+name, "b/"+name, mask(file.Original), mask(file.Text))
		if err := f.Console.Diff(diff); err != nil {
			return err
		}
		if diff != udiff.Unified("a/"+name, "b/"+name, file.Original, file.Text) {
			f.Console.Note("the diff of " + file.Name + " has stars for secrets, so only --fix can apply it")
		}
	}
	return nil
}

// save writes the edited scripts, and says what was mended.
func (f *fixer) save() error {
	files := f.editedFiles()
	for _, file := range files {
		if !f.process.mayWrite(file.Path) {
			return errOutsideTest.New(file.Name)
		}
	}
	if err := mend.Save(files); err != nil {
		return err
	}
	for _, one := range f.made {
		f.Console.Mended(one.inScript.Place(), one.Report)
	}
	var names []string
	for _, file := range files {
		names = append(names, file.Name)
	}
	if names != nil {
		loads := session.Count(int64(len(f.made)), "load")
		f.Console.Print("wrote " + doctor.ListOf(names) + ", with the fix of " + loads)
	}
	return nil
}
