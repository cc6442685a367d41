package names_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/sluice-gateway/sluice/internal/screening/names"
)

func search(asked, listed string, kind names.Kind) []names.Match {
	return names.NewIndex([]names.Listed{{Text: listed, Kind: kind}}).Search(asked)
}

// The pairs in this file are model-labelled.
func TestFormsOfOneNameMatchInBothDirections(t *testing.T) {
	t.Parallel()
	for kind, pairs := range map[names.Kind][][2]string{
		names.Person: {
			{"zoë müller", "MULLER, Zoe"},
			{"Юрий Чайковский", "Yuri Tchaikovsky"},
			{"Γιώργος Παπαδάκης", "Giorgos Papadakis"},
			{"خالد المنصور", "Khaled al-Mansour"},
			{"王小明", "Wang Xiaoming"},
			{"박철민", "PAK, Chol Min"},
			{"Teng Hsiao-p'ing", "DENG, Xiaoping"},
			{"Tse-tung Kuo", "Guo Zedong"},
			{"謝志強", "HSIEH, Chih-chiang"},
			{"Cheung Kwok Wing", "Zhang Guorong"},
			{"黃家輝", "WONG, Ka Fai"},
			{"王小明", "WANG, Tony Xiaoming"},
			{"Lee Byung-chul", "RI, Pyong Chol"},
			{"Gim Jeong-eun", "KIM, Jong Un"},
			{"최영희", "Young-hee Choi"},
			{"리병철", "RI, Pyong Chol"},
			{"इमरान कासकर", "KASKAR, Imran"},
			{"राजेन्द्र निकालजे", "Rajendra Nikalje"},
			{"عبدالرحمن الزهراني", "Abdurrahman Zahrani"},
			{"غلامرضا کاظمی", "KAZEMI, Gholam Reza"},
			{"בנימין שפירא", "Binyamin Shapira"},
			{"Sergueï Choukhoff", "Sergey Shukhov"},
			{"JK Halvorsen", "HALVORSEN, Jens Kristian"},
			{"Fahd bin Turki Al Harbi", "Fahd ibn Turki ibn Nasir ibn Abd al-Aziz ibn Talal ibn Majid al-Harbi"},
			{"Fahd bin Turki", "Fahd bin Turki bin Nasir bin Talal bin Majid bin Zayd"},
			{"JK Halvorsen", "Jens Halvorsen"},
			{"RA Halvorsen", "Rolf A. Halvorsen"},
			{"Osama bin Zaiden", "Usama bin Muhammad bin Awad bin Zaidin"},
			{"نور الدين الدريسي", "Noureddine al-Drissi"},
			{"Youssef Qaddoumi", "Yusuf Kaddumi"},
			{"Abdelrahman Haddad", "HADDAD, 'Abd al-Rahman"},
			{"T. Okonkwo", "OKONKWO, Tobias"},
			{"T. Okonkwo", "OKONKWO BELLO, Tobias"},
			{"S. A. Okonkwo", "OKONKWO, Simon Adam"},
			{"Dr. Ingrid Halvorsen", "Ingrid Halvorsen"},
			{"Colonel Halvorsen", "HALVORSEN, Ingrid"},
			{"Ingrid Halvorsen", "HALVORSEN, Ingrid Solveig"},
			{"Ingrid Halvorsen", "Ingrid Solveig Marit Astrid Halvorsen"},
			{"Bob Lindqvist", "Robert Lindqvist"},
			{"IngridHalvorsen", "HALVORSEN, Ingrid"},
			{"Ingird Halvorsan", "Ingrid Halvorsen"},
			{"1ngrid Halv0rsen", "Ingrid Halvorsen"},
			{"In\u200bgrid Hal\u00advor\u3164sen", "Ingrid Halvorsen"},
			{"Ре\u0443t\u043en \u0421\u043e\u043e\u0440\u0435r", "Peyton Cooper"},
			{"Ｉｎｇｒｉｄ 𝐇𝐚𝐥𝐯𝐨𝐫𝐬𝐞𝐧", "Ingrid Halvorsen"},
		},
		names.Unstated: {
			{"Korvax Limited Liability Company", "ООО Корвакс"},
			{"Korvax", "KORVAX, S.A. DE C.V."},
			{"Korvax Intl Mfg", "Korvax International Manufacturing Co."},
			{"Kor Vax Shipping", "Korvax Shipping"},
			{"Korvax Shipping Dubai", "Korvax Shipping"},
			{"Twenty-First Century Korvax", "21st Century Korvax"},
			{"Korvax Eleven", "Korvax XI"},
			{"Korvax Fund V", "Korvax Fund Five"},
			{"One Hundred and Twelve Trading", "112 Trading"},
			{"Hsin Hsing Trading Co", "Xinxing Trading Ltd"},
			{"Korvax Limted", "Korvax Ltd"},
			{"Korvax LCC", "Korvax Limited Liability Company"},
			{"Korvax Joint Stok Company", "AO Korvax"},
			{"Korvax Compnay", "Korvax"}, //nolint:misspell // the typing error is the point
			{"Bellamy Relief", "Korvax Foundation / Bellamy Relief"},
			{"Korvax Liberation Front", "Korvax Liberation Party/Front"},
			{"Korvaxia", "Korvaxia Petroleum Trading LLC"},
			{"Four K Korvax", "4K Korvax Ltd"},
			{"Studio Nineteen Eighty-Four", "Studio 1984"},
			{"Korvax Ldt", "Korvax"},
			{"KMTA", "Korvax Marine Transport Agency"},
			{"Ingrid Halvorsen", "Ingrid Solveig Halvorsen"},
		},
	} {
		for _, pair := range pairs {
			assert.Len(t, search(pair[0], pair[1], kind), 1, "%s in a list of %s", pair[0], pair[1])
			assert.Len(t, search(pair[1], pair[0], kind), 1, "%s in a list of %s", pair[1], pair[0])
		}
	}
}

func TestOtherPartiesDoNotMatch(t *testing.T) {
	t.Parallel()
	for kind, pairs := range map[names.Kind][][2]string{
		names.Person: {
			{"Astrid Halvorsen", "Gunnar Halvorsen"},
			{"G. Halvorsen", "Ingrid Halvorsen"},
			{"Halvorsen", "Ingrid Halvorsen"},
			{"Mr Smith", "John Smith"},
			{"Ingrid Solveig", "HALVORSEN, Ingrid Solveig"},
			{"Ingrid Marit Halvorsen", "Ingrid Solveig Halvorsen"},
			{"张伟", "YANG, Wei"},
			{"王明小", "WANG, Xiaoming"},
			{"김민수", "KIM, Min Sun"},
			{"김철", "KIM, Chol Min"},
			{"سمير نوري", "NAVARRO, Samar"},
			{"रमन सूरी", "SARA, Ramona"},
			{"Fahd bin Turki bin Nasir", "Fahd bin Turki bin Talal"},
			{"JK Halvorsen", "Jens Peter Halvorsen"},
			{"Abdul Rahman Haddad", "Abdul Rahman"},
			{"", "Ingrid Halvorsen"},
		},
		names.Unstated: {
			{"Korvax Shipping Ltd", "Bellamy Shipping Ltd"},
			{"Korvax Shipping", "Korvax Software"},
			{"Global Trading", "Korvax Global Trading"},
			{"Norway", "Korvax Relief Front/Norway"},
			{"Nova", "Nova Petroleum Trading"},
			{"Bellamy", "Korvax Bellamy Trading"},
			{"Atlas Software", "Atlas Ltd"},
			{"Ltd", "Korvax Ltd"},
			{"...", "!!!"},
		},
	} {
		for _, pair := range pairs {
			assert.Empty(t, search(pair[0], pair[1], kind), "%s in a list of %s", pair[0], pair[1])
		}
	}
}

func TestABrandAloneFindsItsCompany(t *testing.T) {
	t.Parallel()
	assert.Len(t, search("Korvax", "PJSC Korvax Neft", names.Unstated), 1)
	assert.Empty(t, search("Korvax", "KORVAX, Ingrid", names.Person))
}

func TestAWordThatTheListOftenHasWeighsLess(t *testing.T) {
	t.Parallel()
	listed := []names.Listed{{Text: "Tobias Adam Okonkwo", Kind: names.Person}}
	rare := names.NewIndex(listed).Search("Tobias Okonkwo")
	for range 200 {
		listed = append(listed, names.Listed{Text: "Gunnar Okonkwo", Kind: names.Person})
	}
	common := names.NewIndex(listed).Search("Tobias Okonkwo")
	require.Len(t, rare, 1)
	require.Len(t, common, 1)
	assert.Less(t, common[0].Score, rare[0].Score)
}

func TestWhyAccountsForEachWord(t *testing.T) {
	t.Parallel()
	matches := search("Dr Yusuf Okonkwo", "OKONKWO, Youssef Adam", names.Person)
	require.Len(t, matches, 1)
	assert.Equal(t, `both names have "okonkwo"; "yusuf" is another form of "youssef"; `+
		`only the screened name has the title "dr"; only the listed name has "adam"`, matches[0].Why)
}

func TestAnyTextGivesScoresInRange(t *testing.T) {
	t.Parallel()
	text := rapid.OneOf(rapid.String(), rapid.StringMatching(`[abhsvy1 ,./]{0,12}`),
		rapid.StringMatching(`([العبدهيءـَ王김이कि़्ं ,/1]|bin |al |one |xi ){0,12}`))
	rapid.Check(t, func(t *rapid.T) {
		listed := text.Draw(t, "listed") + " x"
		kind := rapid.SampledFrom([]names.Kind{names.Unstated, names.Person, names.Craft}).Draw(t, "kind")
		require.Len(t, search(listed, listed, kind), 1)
		for _, m := range search(text.Draw(t, "asked"), listed, kind) {
			assert.True(t, names.Threshold <= m.Score && m.Score <= 1 && m.Why != "", "%+v", m)
		}
	})
}
