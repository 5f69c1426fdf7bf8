package precheck

import (
	"slices"

	"copyinto/grammar"
	"copyinto/planner/query"
)

// LoadLabel names a statement that fills a table from files, as in "BULK INSERT orders". It is "" for any other,
// and so for one that only validates files or shows their rows.
func LoadLabel(stmt grammar.Statement) string {
	verb, target := targetOf(stmt)
	if target == nil || !IsLoad(stmt) {
		return ""
	}
	return verb + " " + target.String()
}

func targetOf(stmt grammar.Statement) (verb string, target *grammar.Name) {
	switch stmt := stmt.(type) {
	case *grammar.CopyInto:
		if !OnlyValidates(stmt) {
			return "COPY INTO", stmt.Table
		}
	case *grammar.FabricCopy:
		return "COPY INTO", stmt.Table
	case *grammar.BulkInsert:
		return "BULK INSERT", stmt.Table
	case *grammar.InsertBulk:
		return "INSERT BULK", stmt.Table
	case *grammar.AlterObject:
		return "ALTER PIPE", stmt.Name
	case *grammar.Insert:
		if stmt.Query != nil {
			return "INSERT INTO", stmt.Table
		}
	case *grammar.MultiInsert:
		return "INSERT INTO", stmt.Targets()[0].Table
	case *grammar.CreateTable:
		return "CREATE TABLE", stmt.Name
	case *grammar.Merge:
		return "MERGE INTO", stmt.Table
	case *grammar.Update:
		return "UPDATE", stmt.Table
	case *grammar.Query:
		return "SELECT INTO", query.Into(stmt)
	}
	return "", nil
}

// OnlyValidates reports whether a COPY checks its files and loads nothing.
func OnlyValidates(stmt *grammar.CopyInto) bool {
	return slices.ContainsFunc(stmt.Options, func(o *grammar.Option) bool { return o.Name == "VALIDATION_MODE" })
}
