package function

import (
	"slices"

	"golang.org/x/text/encoding/charmap"

	"copyinto/planner/value"
)

// orOverBytes lets a function of text take binary instead, by seeing each byte as the character of that number.
func orOverBytes(bind binder) binder {
	return func(c *call) (*Bound, error) {
		isText := func(a Arg) bool { return a.Type.Kind == value.Text }
		if c.args[0].Type.Kind != value.Binary || slices.ContainsFunc(c.args, isText) {
			return bind(c)
		}
		asText := *c
		asText.args = slices.Clone(c.args)
		for i, arg := range c.args {
			if arg.Type.Kind == value.Binary {
				asText.args[i] = Arg{Type: value.Type{Kind: value.Text, Name: c.types.Text.Name}}
			}
		}
		b, err := bind(&asText)
		if err != nil {
			return nil, err
		}
		for i, arg := range c.args {
			if arg.Type.Kind == value.Binary {
				b.Params[i] = arg.Type
			}
		}
		if b.Result.Kind == value.Text {
			b.Result = c.types.Binary
		}
		b.Eval, b.Native = overBytes(b.Eval), ""
		return b, nil
	}
}

func overBytes(eval evalFunc) evalFunc {
	return func(args []value.Value) (value.Value, error) {
		args = slices.Clone(args)
		for i, v := range args {
			if v.Class() == value.BlobClass {
				text, _ := charmap.ISO8859_1.NewDecoder().String(v.Text()) // every byte is a character
				args[i] = value.OfText(text)
			}
		}
		v, err := eval(args)
		if err != nil || v.Class() != value.TextClass {
			return v, err
		}
		data, err := charmap.ISO8859_1.NewEncoder().Bytes(v.Blob())
		return value.OfBlob(data), err
	}
}
