package tabular

import (
	"slices"

	"copyinto/planner/value"
)

// Collation is a locale of 20 bits, flags, a version and a sort order. From it a client learns a varchar's encoding.
type Collation [5]byte

const (
	localeMask    = 1<<20 - 1
	ignoreCase    = 1 << 20
	ignoreAccents = 1 << 21
	// ignoreForms passes over differences of kana and of width.
	ignoreForms = 3 << 22
	inUTF8      = 1 << 26
	version100  = 2 << 28

	english = 0x0409
	// The sort orders of SQL_Latin1_General_CP1.
	caseSensitiveOrder, caseInsensitiveOrder = 51, 52
)

// page stands for all the collations of one code page.
type page struct {
	number, locale int
	sortOrder      byte
}

var pages = []page{
	{437, english, 32}, {850, english, 42}, {874, 0x041E, 0}, {932, 0x0411, 0}, {936, 0x0804, 0}, {949, 0x0412, 0},
	{950, 0x0404, 0}, {1250, 0x0405, 0}, {1251, 0x0419, 0}, {1253, 0x0408, 0}, {1254, 0x041F, 0}, {1255, 0x040D, 0},
	{1256, 0x0401, 0}, {1257, 0x0425, 0}, {1258, 0x042A, 0},
}

// CollationOf is a collation that encodes and compares as a type of text does.
func CollationOf(t value.Type) (c Collation) {
	p, flags := page{locale: english, sortOrder: caseSensitiveOrder}, ignoreForms
	if t.Collation.IgnoreCase {
		p.sortOrder, flags = caseInsensitiveOrder, flags|ignoreCase
	}
	if t.Collation.IgnoreAccents {
		flags |= ignoreAccents
	}
	if t.Unit == value.UTF8Bytes {
		p.sortOrder, flags = 0, flags|inUTF8|version100
	} else if i := slices.IndexFunc(pages, func(p page) bool { return p.number == t.CodePage }); i >= 0 {
		p = pages[i]
	}
	le.PutUint32(c[:], uint32(p.locale|flags))
	c[4] = p.sortOrder
	return c
}

// encoding gives a varchar the collation's encoding. Clients send back what CollationOf told them, or zeros,
// which leave the type as it is.
func (c Collation) encoding(t value.Type) value.Type {
	bits, sortOrder := c.Parts()
	switch {
	case c == Collation{}:
	case bits&inUTF8 != 0:
		t.Unit, t.CodePage = value.UTF8Bytes, 0
	default:
		t.Unit, t.CodePage = value.CodePageBytes, 0
		for _, p := range pages {
			if p.locale == bits&localeMask && p.sortOrder == sortOrder {
				t.CodePage = p.number
			}
		}
	}
	return t
}

// Parts gives the locale with its flags, and the sort order.
func (c Collation) Parts() (bits int, sortOrder byte) { return int(le.Uint32(c[:])), c[4] }
