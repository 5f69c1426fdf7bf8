package convert

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"strings"

	"copyinto/grammar/diag"
	"copyinto/planner/plan/fault"
	"copyinto/planner/value"
)

type decodeFunc func(dst, text []byte) ([]byte, error)

var errBinaryFormat = &diag.Kind{Text: "the binary format must be HEX, BASE64 or UTF-8, not {1}"}

// binaryFormats has each format's two directions.
var binaryFormats = map[string]struct {
	decode decodeFunc
	encode func(dst, data []byte) []byte
}{
	"HEX":    {hex.AppendDecode, AppendHex},
	"BASE64": {base64.StdEncoding.AppendDecode, base64.StdEncoding.AppendEncode},
	"UTF8": {
		func(dst, text []byte) ([]byte, error) { return append(dst, text...), nil },
		func(dst, data []byte) []byte { return append(dst, data...) },
	},
}

func binaryFormatName(format string) string {
	if format == "" {
		return "HEX"
	}
	return strings.ReplaceAll(strings.ToUpper(format), "-", "")
}

func binaryDecoder(format string) (decodeFunc, error) {
	f, ok := binaryFormats[binaryFormatName(format)]
	if !ok {
		return nil, errBinaryFormat.New(format)
	}
	return f.decode, nil
}

func binaryParser(t value.Type, decode decodeFunc) parseFunc {
	return func(text string, scratch *[]byte) (value.Value, Outcome) {
		start := len(*scratch)
		decoded, err := decode(*scratch, value.OfText(text).Blob())
		if errors.Is(err, hex.ErrLength) {
			return value.Null, Outcome{fault.Conversion, OddHex}
		} else if err != nil {
			return value.Null, malformed
		}
		*scratch = decoded
		return fitBinary(t, decoded[start:], scratch)
	}
}

func fitBinary(t value.Type, data []byte, scratch *[]byte) (value.Value, Outcome) {
	switch {
	case t.Length > 0 && len(data) > t.Length:
		return value.OfBlob(data[:t.Length]), Outcome{Fault: fault.Truncation}
	case t.Padded:
		data = value.OfText(pad(scratch, value.Alias(data), 0, t.Length-len(data))).Blob()
	}
	return value.OfBlob(data), Outcome{}
}

const upperHex = "0123456789ABCDEF"

// AppendHex writes data in upper-case hexadecimal, as every vendor shows it.
func AppendHex(dst, data []byte) []byte {
	for _, b := range data {
		dst = append(dst, upperHex[b>>4], upperHex[b&0xF])
	}
	return dst
}

const uuidShape = "00000000-0000-0000-0000-000000000000"

// uuidBytes gives each byte that a UUID may have in upper case, and as uuidShape shows it.
var uuidBytes = func() (forms [256]struct{ upper, shape byte }) {
	const lower, upper, shapes = "0123456789abcdef-", "0123456789ABCDEF-", "0000000000000000-"
	for i := range upper {
		forms[upper[i]].upper, forms[upper[i]].shape = upper[i], shapes[i]
		forms[lower[i]] = forms[upper[i]]
	}
	return forms
}()

func parseUUID(text string, scratch *[]byte) (value.Value, Outcome) {
	text = trimBlanks(text)
	if len(text) == len(uuidShape)+2 && text[0] == '{' && text[len(text)-1] == '}' {
		text = text[1 : len(text)-1]
	}
	if len(text) != len(uuidShape) {
		return value.Null, malformed
	}
	start := len(*scratch)
	*scratch = append(*scratch, text...)
	upper := (*scratch)[start:]
	// Letters and digits come at random, so nothing may branch on which one a byte is.
	var misfits byte
	for i, c := range upper {
		form := uuidBytes[c]
		upper[i], misfits = form.upper, misfits|(form.shape^uuidShape[i])
	}
	if misfits != 0 {
		return value.Null, malformed
	}
	return textFrom(scratch, start), Outcome{}
}
