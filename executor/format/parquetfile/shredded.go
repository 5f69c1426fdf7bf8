package parquetfile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	encoded "github.com/parquet-go/parquet-go/variant"

	"copyinto/executor/format/record/scalar"
	"copyinto/planner/value"
	"copyinto/planner/value/variant"
)

var errTwoValues = errors.New("a VARIANT has two values")

// variantOf reads a group of the VARIANT logical type.
func (a *assembler) variantOf(n *node) string {
	d, _ := a.lead(n.child("metadata")).take()
	metadata, err := encoded.DecodeMetadata(d.array())
	a.err = cmp.Or(a.err, err)
	return cmp.Or(a.shredded(n, metadata), "null")
}

// part reads a member or an element of a shredded value.
func (a *assembler) part(n *node, metadata encoded.Metadata) string {
	if a.absent(n) {
		return ""
	}
	return a.shredded(n, metadata)
}

// shredded joins the parts of a value that have typed columns to the rest, which is in binary form.
func (a *assembler) shredded(n *node, metadata encoded.Metadata) (json string) {
	if rest := n.child("value"); rest != nil {
		if d, ok := a.lead(rest).take(); ok {
			v, err := encoded.Decode(metadata, d.array())
			json, a.err = encodedJSON(v), cmp.Or(a.err, err)
		}
	}
	switch typed := n.child("typed_value"); {
	case typed == nil || a.absent(typed):
		return json
	case json != "" && (typed.meaning != meansStruct || variant.KindOf(json) != variant.Object):
		a.err = cmp.Or(a.err, errTwoValues)
		return value.Alias(a.appendPresent(nil, typed))
	case typed.meaning == meansList:
		item := typed.element()
		var elements []string
		for more := !a.absent(typed.children[0]); more; more = a.repeats(typed.children[0]) {
			elements = append(elements, a.part(item, metadata))
		}
		return value.Alias(variant.AppendArray(nil, elements))
	case typed.meaning == meansStruct:
		members := variant.MembersOf(json)
		for _, field := range typed.children {
			if v := a.part(field, metadata); v != "" {
				members = append(members, variant.Member{Key: field.name, Value: v})
			}
		}
		object, _ := variant.AppendObject(nil, members)
		return value.Alias(object)
	default:
		return value.Alias(a.appendPresent(nil, typed))
	}
}

func encodedJSON(v encoded.Value) string {
	switch v.Basic() {
	case encoded.BasicObject:
		var members []variant.Member
		for _, field := range v.ObjectValue().Fields {
			members = append(members, variant.Member{Key: field.Name, Value: encodedJSON(field.Value)})
		}
		object, _ := variant.AppendObject(nil, members)
		return value.Alias(object)
	case encoded.BasicArray:
		var elements []string
		for _, element := range v.ArrayValue().Elements {
			elements = append(elements, encodedJSON(element))
		}
		return value.Alias(variant.AppendArray(nil, elements))
	case encoded.BasicShortString:
		return variant.Quote(v.Str())
	}
	return encodedScalar(v)
}

func encodedScalar(v encoded.Value) string {
	switch v.Type() {
	case encoded.PrimitiveNull:
		return "null"
	case encoded.PrimitiveTrue, encoded.PrimitiveFalse:
		return strconv.FormatBool(v.BoolValue())
	case encoded.PrimitiveString:
		return variant.Quote(v.Str())
	case encoded.PrimitiveBinary:
		return fmt.Sprintf(`"%X"`, v.Bytes())
	case encoded.PrimitiveUUID:
		return variant.Quote(v.UUIDValue().String())
	case encoded.PrimitiveFloat, encoded.PrimitiveDouble:
		return value.Alias(variant.AppendFloat(nil, v.FloatValue(), 64))
	case encoded.PrimitiveDecimal16:
		littleEndian := v.Decimal16Value()
		slices.Reverse(littleEndian[:])
		return value.Alias(scalar.AppendWide(nil, littleEndian[:], int(v.Scale())))
	case encoded.PrimitiveDate:
		return quotedMoment(scalar.InstantOf(v.Int(), scalar.Day), value.Date)
	case encoded.PrimitiveTime:
		return quotedMoment(scalar.InstantOf(v.Int(), time.Microsecond), value.Time)
	case encoded.PrimitiveTimestamp:
		return quotedMoment(scalar.InstantOf(v.Int(), time.Microsecond), value.TimestampLTZ)
	case encoded.PrimitiveTimestampNTZ:
		return quotedMoment(scalar.InstantOf(v.Int(), time.Microsecond), value.Timestamp)
	case encoded.PrimitiveTimestampNanos:
		return quotedMoment(scalar.InstantOf(v.Int(), time.Nanosecond), value.TimestampLTZ)
	case encoded.PrimitiveTimestampNTZNanos:
		return quotedMoment(scalar.InstantOf(v.Int(), time.Nanosecond), value.Timestamp)
	}
	return value.Alias(scalar.AppendDecimal(nil, v.Int(), int(v.Scale())))
}

func quotedMoment(t scalar.Instant, kind value.Kind) string {
	text, _ := t.Append([]byte{'"'}, kind)
	return value.Alias(append(text, '"'))
}
