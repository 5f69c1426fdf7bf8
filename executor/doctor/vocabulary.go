package doctor

import (
	"copyinto/executor/format/vocabulary"
	"copyinto/grammar"
)

func wordsFor(stmt grammar.Statement) *vocabulary.Words {
	switch stmt.(type) {
	case nil:
		return &vocabulary.Words{}
	case *grammar.CopyInto:
		return &vocabulary.Snowflake
	case *grammar.BulkInsert:
		return &vocabulary.BulkInsert
	case *grammar.FabricCopy:
		return &vocabulary.Fabric
	}
	return &vocabulary.Rowset
}

// option proposes settings that describe the files; nothing when the statement has none for this.
func (c *clues) option(cause string, settings []vocabulary.Setting) remedy {
	if _, ok := c.stmt.(*grammar.CopyInto); ok {
		return optionFix(cause, setFormat, settings)
	}
	return optionFix(cause, setOption, settings)
}

func optionFix(cause string, set func(name, value string) edit, settings []vocabulary.Setting) remedy {
	if len(settings) == 0 {
		return nil
	}
	f := &fix{cause: cause, change: vocabulary.Join(settings, ", ")}
	for _, s := range settings {
		f.edits = append(f.edits, set(s.Name, s.Value))
	}
	return remedy{f}
}
