package run

import (
	"context"
	"slices"
	"strings"

	"copyinto/executor/session"
	"copyinto/executor/sqlite"
	"copyinto/grammar"
	"copyinto/grammar/diag"
	"copyinto/planner/catalog"
	"copyinto/planner/ddl"
)

var errNoColumn = &diag.Kind{Text: "there is no column {1}", Snowflake: diag.InvalidIdentifier}

// remark is a new comment for an object or, if Column is set, for one of its columns.
type remark struct {
	column *grammar.Ident
	text   string
}

func commentOn(ctx context.Context, s *session.Session, stmt *grammar.Comment) (*session.Result, error) {
	if catalog.Kind(stmt.Kind) == catalog.Function {
		return commentOnFunction(s, stmt)
	}
	in := newInventory(ctx, s)
	kind, name, change := stmt.Kind, *stmt.Name, remark{text: stmt.Text.Value}
	if stmt.OfColumn {
		last := len(name.Parts) - 1
		if last == 0 {
			return nil, errNoColumn.New(name.String()).At(name.Span()).WithHint("write table.column")
		}
		kind, change.column, name.Parts = "TABLE", &name.Parts[last], name.Parts[:last]
	}
	err := Define(s, func() error {
		if !grammar.IsStored(in.dialect, kind) {
			return in.commentDeclared(kind, &name, change.text)
		}
		return in.amend(kind, &name, stmt.IfExists, []remark{change})
	})
	if err != nil {
		return nil, err
	}
	return in.Status(session.Executed), nil
}

func (in *inventory) commentDeclared(written grammar.Kind, name *grammar.Name, text string) error {
	kind, _ := declaredKind(string(written))
	old := in.Scope.FindObject(kind, in.declaredName(kind, name))
	if old == nil {
		return nil
	}
	object, declared := *old, declarationOf(old)
	declared.Properties = slices.DeleteFunc(declared.Properties, func(p property) bool { return p.Name == "COMMENT" })
	declared.Properties = append(declared.Properties, property{"COMMENT", text})
	return declare(in, &object, declared)
}

// alterStored runs an ALTER of a table, a view, a schema or the like, in which only comments have an effect.
func (in *inventory) alterStored(stmt *grammar.Housekeeping) error {
	var remarks []remark
	var column *grammar.Ident
	items := stmt.Rest.All()
	for i, item := range items {
		switch {
		case item.Name == "TAG", item.Name == "CONTACT": // names follow
			return in.amend(stmt.Kind, stmt.Name, stmt.IfExists, remarks)
		case i > 0 && slices.Contains([]string{"ALTER", "MODIFY", "COLUMN"}, items[i-1].Name):
			column = &item.Key
		case item.Name == "COMMENT":
			text, _ := ddl.Comment(items[i:min(i+2, len(items))])
			remarks = append(remarks, remark{column, text})
		}
	}
	return in.amend(stmt.Kind, stmt.Name, stmt.IfExists, remarks)
}

// amend fails if an object does not exist, and otherwise gives it its comments.
func (in *inventory) amend(written grammar.Kind, name *grammar.Name, ifExists bool, remarks []remark) error {
	kind := catalog.Kind(strings.TrimPrefix(string(written), "MATERIALIZED "))
	var table *catalog.Table
	var object *catalog.Object
	var err error
	if kind.IsTable() {
		table, object, err = in.Scope.Relation(in.Scope.Parts(name)...)
	} else {
		object, err = ddl.FindObject(in.Scope, kind, name)
	}
	switch {
	case err != nil && (ifExists || kind.IsNamespace()): // a database or a schema is there without being created
		return nil
	case err != nil:
		return diag.From(err).At(name.Span())
	case remarks == nil:
		return nil
	case table != nil:
		return in.amendTable(table.Clone(), remarks)
	}
	changed := *object
	changed.Altered = in.Scope.Now
	changed.Columns = slices.Clone(object.Columns)
	if err := in.applyRemarks(remarks, &changed.Comment, changed.Columns); err != nil {
		return err
	}
	return in.DB.PutObject(&changed)
}

func (in *inventory) amendTable(t *catalog.Table, remarks []remark) error {
	if t.Adopted {
		return sqlite.ErrAdopted.New(t.Name.Object)
	}
	if err := in.applyRemarks(remarks, &t.Comment, t.Columns); err != nil {
		return err
	}
	return in.DB.PutTable(t)
}

func (in *inventory) applyRemarks(remarks []remark, comment *string, columns []catalog.Column) error {
	for _, r := range remarks {
		if r.column == nil {
			*comment = r.text
			continue
		}
		name := in.Scope.Ident(*r.column)
		i := slices.IndexFunc(columns, func(c catalog.Column) bool { return c.Name == name })
		if i < 0 {
			return errNoColumn.New(in.Scope.Unknown(name)).At(r.column.Span())
		}
		columns[i].Comment = r.text
	}
	return nil
}
