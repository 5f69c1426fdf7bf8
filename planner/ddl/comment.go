package ddl

import "copyinto/grammar"

// Comment returns the text of the option COMMENT, which need have no = before it, if there is one.
func Comment(options []*grammar.Option) (text string, found bool) {
	for i, option := range options {
		switch {
		case option.Name != "COMMENT":
		case option.Value != nil:
			text, found = option.Value.Text, true
		case i+1 < len(options) && options[i+1].Name == "":
			text, found = options[i+1].Value.Text, true
		}
	}
	return text, found
}
