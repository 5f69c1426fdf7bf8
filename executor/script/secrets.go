package script

import (
	"slices"
	"strings"

	"copyinto/executor/run"
	"copyinto/grammar"
	"copyinto/planner/catalog"
)

// findSecrets marks the secrets of the frame's source that take the session's knowledge to find.
func (in *Interpreter) findSecrets() {
	f := in.frame
	if len(f.parsed) == 1 && len(f.source.Secrets) == 0 {
		if _, inserts := f.parsed[0].(*grammar.Insert); inserts && !in.language().hasBatches {
			return // scripts hold these by the hundred thousand, and they call nothing
		}
	}
	in.s.Secrets.Find(in.dialect(), f.source)
}

// DefinitionsOf returns the stored texts of a procedure. The script may be about to change
// its schema, so where the name finds none, every procedure with the same last part counts.
func (in *Interpreter) DefinitionsOf(name string) (texts []string) {
	written, err := grammar.ParseName(in.dialect(), name)
	if err != nil {
		return nil
	}
	object, _ := in.routines.object(catalog.Procedure, written) // the call itself reports what is wrong with its name
	procedures := []*catalog.Object{object}
	if object == nil {
		procedures = slices.DeleteFunc(in.s.Scope.Catalog.AllObjects(catalog.Procedure), func(o *catalog.Object) bool {
			return !strings.EqualFold(o.Name.Object, written.Last().Text)
		})
	}
	for _, procedure := range procedures {
		if !in.language().hasOverloads {
			texts = append(texts, procedure.SQL)
			continue
		}
		d, _ := detailsOf(procedure) // as above
		for _, defined := range d.Definitions {
			texts = append(texts, defined.Source.Text)
		}
	}
	return texts
}

// maskCallers stars out what the routines that were stored before a procedure pass to it by position.
func (rs *routineStore) maskCallers(procedure string) error {
	if !rs.s.Secrets.TakesSecret(procedure) {
		return nil
	}
	return run.Define(rs.s, func() error {
		for _, kind := range []catalog.Kind{catalog.Procedure, catalog.Trigger, catalog.Task} {
			for _, caller := range rs.s.Scope.Catalog.AllObjects(kind) {
				if err := rs.maskCaller(caller, procedure); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (rs *routineStore) maskCaller(caller *catalog.Object, procedure string) error {
	d, err := detailsOf(caller)
	if err != nil {
		return err
	}
	changed := false
	for i, old := range d.Definitions {
		if !strings.Contains(strings.ToUpper(old.Source.Text), strings.ToUpper(procedure)) {
			continue
		}
		source := &d.Definitions[i].Source
		source.Secrets = slices.Clone(source.Secrets)
		rs.s.Secrets.Find(caller.Dialect, source)
		source.Text = source.Masked()
		if source.Text == old.Source.Text {
			continue
		}
		r, err := rs.routineOf(caller, old)
		if err != nil {
			return err
		}
		rs.parsed[routineKey{caller.Dialect, source.Text}] = r // it keeps its real text for this run
		changed = true
	}
	if !changed {
		return nil
	}
	return rs.change(caller, func(stored *details) { *stored = d })
}
