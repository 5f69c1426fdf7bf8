package tabular

import (
	"slices"

	"copyinto/grammar/diag"
	"copyinto/grammar/dialect"
	"copyinto/planner/value"
	"copyinto/planner/value/types"
)

// The codes of the types that allow NULL.
const (
	codeNull       = 0x1F
	codeImage      = 0x22
	codeText       = 0x23
	codeUUID       = 0x24
	codeInteger    = 0x26
	codeDate       = 0x28
	codeTime       = 0x29
	codeDateTime2  = 0x2A
	codeZoned      = 0x2B
	codeSQLVariant = 0x62
	codeNText      = 0x63
	codeBit        = 0x68
	codeDecimal    = 0x6A
	codeNumeric    = 0x6C
	codeFloat      = 0x6D
	codeMoney      = 0x6E
	codeDateTime   = 0x6F
	codeVarBinary  = 0xA5
	codeVarChar    = 0xA7
	codeBinary     = 0xAD
	codeChar       = 0xAF
	codeNVarChar   = 0xE7
	codeNChar      = 0xEF
	codeCLR        = 0xF0
	codeXML        = 0xF1
	codeTable      = 0xF3
)

// framing is how a value's length is sent.
type framing uint8

const (
	unframed framing = iota
	byteCounted
	shortCounted
	longCounted
	// chunked is that of (max).
	chunked
)

const (
	// unbounded is the size of a (max) type, and the length of a NULL that is shortCounted.
	unbounded     = 0xFFFF
	mostBounded   = 8000
	finestScale   = 7
	sqlVariantMax = 8009
)

// Type is a type as it travels.
type Type struct {
	// SQL is the type of the values that Decode gives and that Append takes. Text and binary have no length in it.
	SQL value.Type
	// Size is the most bytes that a value may have.
	Size int

	code      byte
	framing   framing
	collation Collation
}

// fixedType has one size, and a second code under which it is sent with no length and cannot be NULL.
type fixedType struct {
	sql            value.Type
	code, unframed byte
}

var server = types.Of(dialect.SQLServer)

var fixedTypes = []fixedType{
	{types.TinyInt, codeInteger, 0x30}, {types.SmallInt, codeInteger, 0x34}, {types.Int, codeInteger, 0x38},
	{types.BigInt, codeInteger, 0x7F}, {server.Boolean, codeBit, 0x32},
	{types.Real, codeFloat, 0x3B}, {server.Float, codeFloat, 0x3E},
	{types.SmallMoney, codeMoney, 0x7A}, {types.Money, codeMoney, 0x3C},
	{types.SmallDateTime, codeDateTime, 0x3A}, {types.DateTime, codeDateTime, 0x3D},
}

// clockTypes have a scale.
var clockTypes = map[byte]value.Type{codeTime: server.Time, codeDateTime2: server.Timestamp, codeZoned: server.Zoned}

func counted(code byte, sql value.Type) Type {
	return Type{SQL: sql, Size: types.StorageBytes(sql), code: code, framing: byteCounted}
}

// TypeOf chooses how values of a type are sent. It uses only the codes that allow NULL, since some clients
// send a corrupt bulk copy for the others. A client that does not read UTF-8 gets such text as nvarchar.
func TypeOf(t value.Type, readsUTF8 bool) Type {
	if i := slices.IndexFunc(fixedTypes, func(f fixedType) bool { return f.sql.Name == t.Name }); i >= 0 {
		return counted(fixedTypes[i].code, fixedTypes[i].sql)
	}
	switch t.Kind {
	case value.Unknown:
		return counted(codeInteger, types.Int)
	case value.Boolean:
		return counted(codeBit, server.Boolean)
	case value.Integer:
		return counted(codeInteger, types.BigInt)
	case value.Float:
		return counted(codeFloat, server.Float)
	case value.Decimal:
		if t.Name == server.Declared.Name {
			return counted(codeDecimal, t)
		}
		return counted(codeNumeric, t)
	case value.UUID:
		return counted(codeUUID, t)
	case value.Date:
		return counted(codeDate, t)
	case value.Time:
		return clockType(codeTime, t.Scale)
	case value.Timestamp:
		return clockType(codeDateTime2, t.Scale)
	case value.TimestampLTZ, value.TimestampTZ:
		return clockType(codeZoned, t.Scale)
	}
	return stringType(t, readsUTF8)
}

func clockType(code byte, scale int) Type {
	t := clockTypes[code]
	t.Scale = min(scale, finestScale)
	return counted(code, t)
}

func stringType(t value.Type, readsUTF8 bool) Type {
	switch {
	case types.IsSQLVariant(t):
		return Type{SQL: t, Size: sqlVariantMax, code: codeSQLVariant, framing: longCounted}
	case types.IsXML(t):
		return Type{SQL: t, Size: unbounded, code: codeXML, framing: chunked}
	}
	sent := Type{SQL: t, Size: t.Length, framing: shortCounted}
	varying, padded := byte(codeVarChar), byte(codeChar)
	switch {
	case t.Kind == value.Binary:
		varying, padded = codeVarBinary, codeBinary
	case t.Unit == value.CodePageBytes, t.Unit == value.UTF8Bytes && readsUTF8:
	case t.Unit == value.Characters: // each may be a surrogate pair
		sent.Size, sent.SQL.Unit, varying, padded = 4*t.Length, value.UTF16Units, codeNVarChar, codeNVarChar
	default:
		sent.Size, sent.SQL.Unit, varying, padded = 2*t.Length, value.UTF16Units, codeNVarChar, codeNChar
	}
	sent.code, sent.collation = varying, CollationOf(sent.SQL)
	if sent.Size == 0 || sent.Size > mostBounded {
		sent.Size, sent.framing = unbounded, chunked
	} else if t.Padded {
		sent.code = padded
	}
	return sent
}

// Declared is SQL with the length that a client has given it.
func (t *Type) Declared() value.Type {
	declared := t.SQL
	if t.framing == shortCounted {
		declared.Length = t.Size
		if declared.Unit == value.UTF16Units {
			declared.Length /= 2
		}
	}
	return declared
}

// Code is the type's number in the protocol.
func (t *Type) Code() byte { return t.code }

// AppendInfo writes the type as a column's or a parameter's description has it.
func (t *Type) AppendInfo(dst []byte) []byte {
	dst = append(dst, t.code)
	switch t.code {
	case codeDate:
		return dst
	case codeTime, codeDateTime2, codeZoned:
		return append(dst, byte(t.SQL.Scale))
	case codeDecimal, codeNumeric:
		return append(dst, byte(t.Size), byte(t.SQL.Precision), byte(t.SQL.Scale))
	case codeSQLVariant:
		return le.AppendUint32(dst, uint32(t.Size))
	case codeXML:
		const noSchema = 0
		return append(dst, noSchema)
	case codeVarBinary, codeBinary:
		return le.AppendUint16(dst, uint16(t.Size))
	case codeVarChar, codeChar, codeNVarChar, codeNChar:
		return append(le.AppendUint16(dst, uint16(t.Size)), t.collation[:]...)
	}
	return append(dst, byte(t.Size))
}

// ReadType reads a column's or a parameter's type. Its text compares as the dialect's does.
func (r *Reader) ReadType(d dialect.Dialect) Type {
	code := r.Byte()
	if t, found := unframedType(code); found {
		return t
	}
	switch code {
	case codeNull:
		return Type{code: code}
	case codeInteger, codeBit, codeFloat, codeMoney, codeDateTime:
		return r.sizedType(code, r.Uint(1))
	case codeUUID:
		r.Byte()
		return counted(code, server.UUID)
	case codeDate:
		return counted(code, server.Date)
	case codeTime, codeDateTime2, codeZoned:
		return r.scaledType(code)
	case codeDecimal, codeNumeric:
		r.Byte() // each value has a size of its own
		return r.decimalType(code)
	case codeSQLVariant:
		return Type{SQL: types.SQLVariant(d), Size: r.Uint(4), code: code, framing: longCounted}
	case codeVarBinary, codeBinary, codeVarChar, codeChar, codeNVarChar, codeNChar:
		t := Type{Size: r.Uint(2), code: code, framing: shortCounted}
		if t.Size == unbounded {
			t.framing = chunked
		}
		t.SQL = r.stringSQL(d, code)
		return t
	case codeImage, codeText, codeNText:
		r.Uint(4)
		return Type{SQL: r.stringSQL(d, code), Size: unbounded, code: code, framing: longCounted}
	case codeXML:
		if hasSchema := r.Byte() != 0; hasSchema {
			r.skipNames(1, 1, 2)
		}
		return Type{SQL: types.NVarchar(d, 0), Size: unbounded, code: code, framing: chunked}
	case codeCLR:
		r.skipNames(1, 1, 1)
		return Type{SQL: server.Binary, Size: unbounded, code: code, framing: chunked}
	case codeTable:
		r.stop(diag.NotSupported.New("a table-valued parameter from a driver").
			WithHint("copy the rows into a temporary table"))
	default:
		r.Fail("no type has the code 0x%02X", code)
	}
	return Type{}
}

func (r *Reader) skipNames(countSizes ...int) {
	for _, size := range countSizes {
		r.Name(size)
	}
}

func unframedType(code byte) (Type, bool) {
	for _, f := range fixedTypes {
		if f.unframed == code {
			return Type{SQL: f.sql, Size: types.StorageBytes(f.sql), code: f.code}, true
		}
	}
	return Type{}, false
}

func (r *Reader) sizedType(code byte, size int) Type {
	for _, f := range fixedTypes {
		if f.code == code && types.StorageBytes(f.sql) == size {
			return counted(code, f.sql)
		}
	}
	r.Fail("the type 0x%02X cannot have %d bytes", code, size)
	return Type{}
}

func (r *Reader) scaledType(code byte) Type {
	scale := r.Uint(1)
	if scale > finestScale {
		r.Fail("a time cannot have the scale %d", scale)
	}
	return clockType(code, scale)
}

func (r *Reader) decimalType(code byte) Type {
	precision, scale := r.Uint(1), r.Uint(1)
	if precision < 1 || precision > types.MaxPrecision || scale > precision {
		r.Fail("a decimal cannot have the precision %d and the scale %d", precision, scale)
		return Type{}
	}
	t := types.Decimal(dialect.SQLServer, precision, scale)
	if code == codeDecimal {
		t.Name = server.Declared.Name
	}
	return counted(code, t)
}

// stringSQL reads the collation of a type of text.
func (r *Reader) stringSQL(d dialect.Dialect, code byte) value.Type {
	if code == codeVarBinary || code == codeBinary || code == codeImage {
		return server.Binary
	}
	var c Collation
	copy(c[:], r.Bytes(len(c)))
	if code == codeNVarChar || code == codeNChar || code == codeNText {
		return types.NVarchar(d, 0)
	}
	return c.encoding(types.Varchar(d, 0))
}

// ParameterCode is the code under which a client is told to send the type. That of ntext and image is their own,
// though results have them as (max) types.
func (t *Type) ParameterCode() byte {
	switch t.SQL.Name {
	case types.NText.Name:
		return codeNText
	case types.Image.Name:
		return codeImage
	}
	return t.code
}
