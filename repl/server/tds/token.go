package tds

import (
	"copyinto/executor/format/tabular"
	"copyinto/grammar"
	"copyinto/planner/value/rows"
	"copyinto/planner/value/types"
)

// The tokens of a reply, beside those of package tabular.
const (
	tokenReturnStatus    = 0x79
	tokenError           = 0xAA
	tokenInfo            = 0xAB
	tokenReturnValue     = 0xAC
	tokenLoginAck        = 0xAD
	tokenFeatureAck      = 0xAE
	tokenChange          = 0xE3
	tokenDoneProcedure   = 0xFE
	tokenDoneInProcedure = 0xFF
)

// What a tokenChange may be about.
const (
	changeDatabase   = 0x01
	changeLanguage   = 0x02
	changePacketSize = 0x04
	changeCollation  = 0x07
	changeBegin      = 0x08
	changeCommit     = 0x09
	changeRollback   = 0x0A
	changeReset      = 0x12
)

// The bits of a done's status.
const (
	doneMore      = 0x01
	doneError     = 0x02
	doneCounted   = 0x10
	doneAttention = 0x20
)

// The commands by which drivers tell a count of rows changed from one of rows sent.
const (
	commandSelect  = 0xC1
	commandInsert  = 0xC3
	commandDelete  = 0xC4
	commandUpdate  = 0xC5
	commandExecute = 0xE0
	commandBulk    = 0xF0
	commandMerge   = 0x117
)

// done ends a statement.
type done struct {
	// token is 0 for a statement of the batch itself.
	token           byte
	status, command uint16
	count           int64
}

func (d done) append(dst []byte) []byte {
	dst = le.AppendUint16(append(dst, max(d.token, tabular.TokenDone)), d.status)
	return le.AppendUint64(le.AppendUint16(dst, d.command), uint64(d.count))
}

func commandOf(stmt grammar.Statement) uint16 {
	switch stmt.(type) {
	case *grammar.Insert, *grammar.FabricCopy, *grammar.CreateTable:
		return commandInsert
	case *grammar.Delete:
		return commandDelete
	case *grammar.Update:
		return commandUpdate
	case *grammar.Merge:
		return commandMerge
	case *grammar.BulkInsert, *grammar.InsertBulk:
		return commandBulk
	}
	return commandSelect
}

// appendDescription writes what a column and a parameter have in common. A bulk copy goes by its flags to leave
// out the columns that take no value.
func appendDescription(dst []byte, column rows.Column, sent *tabular.Type) []byte {
	const (
		nullable, writable, identity, computed = 0x01, 0x08, 0x10, 0x20
		rowVersionType                         = 0x50
	)
	var userType uint32
	flags := uint16(writable)
	switch {
	case column.IsIdentity:
		flags = identity
	case column.IsComputed:
		flags = computed
	case column.Type == types.RowVersion:
		flags, userType = 0, rowVersionType
	}
	if !column.NotNull {
		flags |= nullable
	}
	return sent.AppendInfo(le.AppendUint16(le.AppendUint32(dst, userType), flags))
}
