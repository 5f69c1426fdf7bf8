package parquetfile

import (
	"fmt"
	"strconv"
	"unicode/utf8"

	"copyinto/executor/format/record"
	"copyinto/executor/format/record/scalar"
	"copyinto/planner/value"
	"copyinto/planner/value/variant"
)

// assembler puts the columns of a nested value back together, as JSON in stored form.
type assembler struct {
	*settings
	// cursors start with that of column number base among those read.
	cursors []cursor
	base    int
	parser  variant.Parser
	// members are those of the maps that are being built, the innermost last.
	members []variant.Member
	// wantsNumber is set when the statement expects the count of units that the server gives for some times.
	wantsNumber bool
	// isKept is set for JSON that stays a VARIANT, from which a later statement may expect that count.
	isKept bool
	// notUTF8 is a text that was not, and misread is set by a time that the server takes for a number.
	notUTF8 []byte
	misread bool
	// err is damage in a value of the VARIANT logical type.
	err error
}

// start gives a node's JSON for the next row, whose cursors are these.
func (a *assembler) start(dst []byte, n *node, cursors []cursor, reader *record.Selector) []byte {
	a.cursors, a.base = cursors, n.first
	a.wantsNumber, a.isKept = reader.WantsNumber, reader.Type.Kind.IsSemiStructured()
	a.notUTF8, a.misread = nil, false
	return a.appendNode(dst, n)
}

func (a *assembler) lead(n *node) *cursor { return &a.cursors[n.first-a.base] }

// absent reports whether a node is null, or an empty list, here; if so it passes the level that says so.
func (a *assembler) absent(n *node) bool {
	if n.definition == 0 || a.lead(n).definition() >= n.definition {
		return false
	}
	for i := n.first; i < n.end; i++ {
		a.cursors[i-a.base].take()
	}
	return true
}

// repeats reports whether a repeated node has another item.
func (a *assembler) repeats(n *node) bool { return a.lead(n).repeatsAt(n.repetition) }

func (a *assembler) appendNode(dst []byte, n *node) []byte {
	switch {
	case n.repeated:
		return a.appendList(dst, n, n, false)
	case n.isColumn():
		return a.appendColumn(dst, n)
	case !a.absent(n):
		return a.appendPresent(dst, n)
	}
	return append(dst, "null"...)
}

func (a *assembler) appendList(dst []byte, repeated, item *node, wrapped bool) []byte {
	dst = append(dst, '[')
	for more := !a.absent(repeated); more; more = a.repeats(repeated) {
		if wrapped {
			dst = append(a.appendNode(dst, item), ',')
		} else {
			dst = append(a.appendPresent(dst, item), ',')
		}
	}
	return variant.Close(dst, ']')
}

func (a *assembler) appendPresent(dst []byte, n *node) []byte {
	switch {
	case n.isColumn():
		d, _ := a.lead(n).take()
		return a.appendScalar(dst, n, d)
	case n.meaning == meansList:
		return a.appendList(dst, n.children[0], n.element(), n.wraps)
	case n.meaning == meansMap && a.showsAll():
		return a.appendMap(dst, n.children[0])
	case n.meaning == meansVariant:
		return append(dst, a.variantOf(n)...)
	}
	return a.appendStruct(dst, n)
}

func (a *assembler) appendStruct(dst []byte, n *node) []byte {
	dst = append(dst, '{')
	showsAll := a.showsAll()
	for _, member := range n.sorted {
		start := len(dst)
		dst = appendShort(dst, member.key)
		if member.isColumn() && !member.repeated {
			dst = a.appendColumn(dst, member)
		} else {
			dst = a.appendNode(dst, member)
		}
		if showsAll || string(dst[start+len(member.key):]) != "null" {
			dst = append(dst, ',')
		} else {
			dst = dst[:start]
		}
	}
	return variant.Close(dst, '}')
}

// shortText is how many bytes are copied at once.
const shortText = 16

// appendShort is append, but makes no call for a short text where both sides have room after their ends.
func appendShort(dst, text []byte) []byte {
	if len(text) > shortText || cap(text) < shortText || cap(dst)-len(dst) < shortText {
		return append(dst, text...)
	}
	*(*[shortText]byte)(dst[len(dst):cap(dst)]) = *(*[shortText]byte)(text[:shortText])
	return dst[:len(dst)+len(text)]
}

func (a *assembler) appendMap(dst []byte, pair *node) []byte {
	start, first := len(dst), len(a.members)
	build := func(n *node) string {
		from := len(dst)
		dst = a.appendNode(dst, n)
		return value.Alias(dst[from:])
	}
	for more := !a.absent(pair); more; more = a.repeats(pair) {
		key := build(pair.children[0])
		if variant.KindOf(key) == variant.String {
			key = variant.Unquote(key)
		}
		member := variant.Member{Key: key, Value: build(pair.children[1])}
		a.members = append(a.members, member)
	}
	// The object is built after its parts, and then takes their place.
	parts := len(dst)
	dst, _ = variant.AppendObject(dst, a.members[first:])
	a.members = a.members[:first]
	return append(dst[:start], dst[parts:]...)
}

// spelling holds a value's JSON, and in its last byte the length of that.
// The length is 0 where the JSON does not fit, or a row has to hear of something in the value.
type spelling [shortText]byte

// spell gives the spellings of a dictionary's values, or none.
func (s *settings) spell(n *node, dictionary *values) []spelling {
	// Documents and timestamps are too long, and a larger dictionary would not stay in the processor's cache.
	const mostSpelled = 1 << 18
	if s.misreads(n) || n.meaning == meansJSON || n.meaning == meansTimestamp || dictionary.count > mostSpelled {
		return nil
	}
	a, spellings := assembler{settings: s}, make([]spelling, dictionary.count)
	var json []byte
	for at := range spellings {
		a.notUTF8 = nil
		if json = a.appendScalar(json[:0], n, datum{dictionary, at}); a.notUTF8 == nil && len(json) < shortText {
			spellings[at][shortText-1] = byte(copy(spellings[at][:], json))
		}
	}
	return spellings
}

// appendColumn spells take out, as most of the time goes here.
func (a *assembler) appendColumn(dst []byte, n *node) []byte {
	c := a.lead(n)
	if !c.hasValue() {
		c.pass(1)
		return append(dst, "null"...)
	}
	d := c.nextValue()
	c.pass(1)
	if d.at < len(d.spellings) {
		if json := &d.spellings[d.at]; json[shortText-1] > 0 {
			return appendShort(dst, json[:json[shortText-1]])
		}
	}
	return a.appendScalar(dst, n, d)
}

func (a *assembler) appendScalar(dst []byte, n *node, d datum) []byte {
	switch n.meaning {
	case meansBoolean:
		return strconv.AppendBool(dst, d.boolean())
	case meansInteger, meansUnsigned, meansDecimal:
		return n.appendNumber(dst, d)
	case meansFloat:
		return variant.AppendFloat(dst, n.float(d), 64)
	case meansUUID:
		return append(appendUUID(append(dst, '"'), d.array()), '"')
	case meansInterval:
		return scalar.AppendInterval(dst, d.array())
	case meansDate, meansTime, meansTimestamp:
		kind := n.storedType(a.dialect, n.isInstant(a.ParquetFormat)).Kind
		if a.misreads(n) {
			a.misread = !a.wantsNumber
			if a.exact || a.wantsNumber {
				return strconv.AppendInt(dst, d.integer(), 10)
			}
			if a.isKept {
				var room [48]byte
				text, _ := n.moment(d).Append(room[:0], kind)
				return variant.AppendCounted(dst, text, n.unit)
			}
		}
		dst, _ = n.moment(d).Append(append(dst, '"'), kind)
		return append(dst, '"')
	case meansJSON:
		a.parser.Reset()
		if stored, _ := a.parser.Document(value.Alias(d.array())); stored != "" {
			return append(dst, stored...)
		}
	case meansBytes:
		if !a.BinaryAsText {
			return fmt.Appendf(dst, `"%X"`, d.array())
		}
	}
	if d.isBare {
		return append(appendShort(append(dst, '"'), d.array()), '"')
	}
	if !a.replaceInvalid && !d.isUTF8 && !utf8.Valid(d.array()) {
		a.notUTF8 = d.array()
	}
	return variant.AppendString(dst, value.Alias(d.array()))
}
