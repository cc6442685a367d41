package payments

import (
	"cmp"
	"strings"

	pb "github.com/sluice-gateway/sluice/gen/sluice/v1"
	"github.com/sluice-gateway/sluice/internal/process"
)

// maxCode is the length of a proprietary reason in ISO 20022.
const maxCode = 35

// BankReason explains the code of a decline or a return, and is nil for none. Only a code that is known to be
// harmless reaches the customer: any other may be a bank's own for a sanction, or even free text.
func BankReason(code string) *pb.BankReason {
	if code = strings.ToUpper(process.Tidy(code, maxCode)); code == "" {
		return nil
	}
	if text, ok := toldReasons[code]; ok {
		return &pb.BankReason{Code: code, Text: text}
	}
	return &pb.BankReason{Code: code, Text: cmp.Or(confidentialReasons[code], "Sluice does not know this code."), Confidential: true}
}

// byCode turns texts, each with its codes, into a table.
func byCode(codes map[string]string) map[string]string {
	texts := map[string]string{}
	for list, text := range codes {
		for code := range strings.FieldsSeq(list) {
			texts[code] = text
		}
	}
	return texts
}

// The codes are ISO 20022's external status and return reasons, and Nacha's return reasons.
var toldReasons = byCode(map[string]string{
	"AC01 AC03 R04":                 "The account number is wrong.",
	"R03":                           "The bank has no such account, or not under this name.",
	"AC04 AC07 R02":                 "The account is closed.",
	"AC02 AC05 AC13":                "The bank cannot pay from the sending account.",
	"AC14 AG03 R20":                 "The account does not take this kind of payment.",
	"AC09 AC11 AM03 CURR":           "The account or its bank does not take this currency.",
	"BE01":                          "The name does not match the account.",
	"BE06":                          "The bank does not know the beneficiary.",
	"BE04":                          "The beneficiary's address is missing or wrong.",
	"BE22":                          "The beneficiary's name is missing.",
	"RC01 RC04 RC07 R13 R28":        "The code of the beneficiary's bank is wrong.",
	"CNOR":                          "The beneficiary's bank cannot be reached by this scheme.",
	"DNOR":                          "The sending bank does not take part in this scheme.",
	"R12":                           "The account has moved to another bank.",
	"MD07 R14 R15":                  "The account's holder, or their representative, has died.",
	"MS02 R23":                      "The beneficiary refused the payment.",
	"CUST FOCR R06":                 "The payment was called back by the sending side.",
	"AM01 AM09 AM12 R19":            "The amount is wrong.",
	"AM02 AM13 AM14 AM23":           "The amount is above a limit of the bank or the scheme.",
	"AM06":                          "The amount is below the bank's minimum.",
	"AM04 R01":                      "The bank found too little money in the account that it pays from.",
	"AM05 DUPL R24":                 "The bank took it for a repeat of another payment.",
	"CH03 CH04 DT01 DT03 R18":       "The bank does not accept the execution date.",
	"TM01":                          "It reached the bank after the cut-off.",
	"AB05 AB06 AB07 AB08 AB09 AB10": "A bank on the way did not answer in time, or had a fault.",
	"ED05":                          "The banks could not settle it between them.",
	"AG02 AM10 AM16 AM17 AM18 CH16 CH17 CH21 FF01 TD03 R25 R26 R27": "The bank found a technical fault in the order.",
})

// Those that give no reason are here too, since banks use them where the law lets them give none.
var confidentialReasons = byCode(map[string]string{
	"RR01 RR02 RR03": "Regulation asks for more about the payer or the beneficiary.",
	"RR04 RR05 RR06": "A regulatory reason.",
	"R16":            "The account is frozen, or OFAC has told the bank to send the money back.",
	"AC06":           "The account is blocked.",
	"AG01":           "The payment is forbidden on this account, perhaps by regulation.",
	"FR01 FRAD":      "Fraud is suspected.",
	"R17":            "The bank could not process the entry, or finds it questionable.",
	"LEGL":           "A legal decision.",
	"MS03":           "The bank gives no reason.",
	"NARR":           "The reason is in the bank's own words.",
})
