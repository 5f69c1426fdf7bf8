package run

import (
	"cmp"
	"context"

	"copyinto/executor/session"
	"copyinto/executor/sqlite/sink"
	"copyinto/planner/catalog"
	"copyinto/planner/ddl"
)

// cloneRows copies a table's rows, and what its description knows of them, to an empty copy of it.
func cloneRows(ctx context.Context, s *session.Session, original, t *catalog.Table) error {
	for i, column := range original.Columns {
		if column.Wide {
			if err := s.DB.MarkWide(t.ID, i); err != nil {
				return err
			}
		}
		if column.Identity == nil {
			continue
		}
		if current, used := s.DB.Counter(column.Identity).Current(); used {
			s.DB.Counter(t.Columns[i].Identity).Pass(current)
		}
	}
	if err := sink.CopyRows(ctx, s.DB, original, t); err != nil {
		return err
	}
	return verifyKeys(ctx, s, t, t.Constraints)
}

func cloneContents(ctx context.Context, s *session.Session, from, to catalog.Name) error {
	tables, objects := ddl.Contents(s.Scope, from)
	clones := map[int64]int64{}
	var streams []*catalog.Object
	for _, original := range objects {
		o := *original
		o.ID, o.Name, o.Created = 0, rehome(o.Name, to), s.Scope.Now
		if o.Temporary || o.Table != 0 || o.Kind == catalog.ExternalTable {
			continue
		}
		if o.Kind == catalog.Stream { // it needs its source's clone
			streams = append(streams, &o)
			continue
		}
		if o.Kind == catalog.Pipe {
			if err := snowflakePlanner(s).ClonePipe(&o); err != nil {
				return err
			}
		}
		if o.Kind == catalog.Task {
			if err := s.Tasks.SuspendClone(&o); err != nil {
				return err
			}
		}
		if o.Sequence != nil {
			counted := *o.Sequence
			if current, used := s.DB.Counter(o.Sequence).Current(); used {
				counted.Shift = current + counted.Step - counted.Start
			}
			counted.Counter, o.Sequence = 0, &counted
		}
		if err := s.DB.PutObject(&o); err != nil {
			return err
		}
		clones[original.ID] = o.ID
	}
	for _, original := range tables {
		if original.Temporary {
			continue
		}
		t := &catalog.Table{Name: rehome(original.Name, to), Dialect: original.Dialect, Created: s.Scope.Now}
		t.Copy(original)
		t.Transient = original.Transient
		t.Dynamic, t.Events = ddl.SuspendedCopy(original.Dynamic), original.Events
		for i := range t.Constraints {
			t.Constraints[i].References = cmp.Or(clones[t.Constraints[i].References], t.Constraints[i].References)
		}
		if err := s.DB.CreateTable(t); err != nil {
			return err
		}
		clones[original.ID] = t.ID
		if err := cloneRows(ctx, s, original, t); err != nil {
			return err
		}
	}
	for _, stream := range streams {
		if err := cloneStream(ctx, s, stream, clones, to); err != nil {
			return err
		}
	}
	return nil
}
