"""Everyone here is made up, and every address ends in the reserved `.example`."""

from access.roles import Role

STAFF = [
    ("dana", "Dana Whitlock", Role.AGENT),
    ("marek", "Marek Lindqvist", Role.AGENT),
    ("priya", "Priya Raman", Role.PRIVACY),
    ("audrey", "Audrey Falk", Role.AUDITOR),
    ("adaeze", "Adaeze Moreau", Role.ADMIN),
]
OWNERS = [name for _, name, role in STAFF if role == Role.AGENT]
CRM, BILLING, SUPPORT = "CRM", "Billing", "Support"

COMPANIES = {
    "Logistics": ["Bramble Freight", "Tidewater Cargo", "Kestrel Couriers", "Northlode Rail", "Pallet & Pine"],
    "Health care": ["Alderfield Clinics", "Juniper Dental", "Lumen Pathology", "Marrow Health", "Wrenfield Care"],
    "Software": ["Cobalt Loom", "Driftwood Labs", "Inkwell Systems", "Parsec Ledger", "Quillstack", "Vellum Cloud"],
    "Retail": ["Fennel Grocers", "Harbour Outfitters", "Mossy Oak Books", "Saffron Home", "Tinderbox Toys"],
    "Energy": ["Brightfell Solar", "Gannet Wind", "Ironbark Utilities", "Ember Grid"],
    "Finance": ["Copperleaf Credit", "Halyard Mutual", "Larkspur Capital", "Oakhaven Bank", "Sextant Insurance"],
    "Education": ["Elmstead College", "Foxglove Tutors", "Riverbend Schools", "Yarrow Academy"],
    "Media": ["Nightjar Studios", "Openhand Press", "Umber Radio", "Zephyr Games", "Whistlestop News"],
}
FIRST_NAMES = """Aiko Anders Bilal Carmen Chidi Delia Emeka Farah Goran Hana Idris Ingrid Jonas Kavya Leila Mateo Nadia
Niall Oona Pavel Quinn Rosa Samir Signe Tomas Uma Viktor Wanjiru Ximena Yusuf Zofia""".split()  # noqa: SIM905
LAST_NAMES = """Abara Bergstrom Castellano Dunmore Eze Fairweather Guerrero Haddad Iwasaki Jansen Kowalczyk Lindgren
Mbeki Novak Oyelaran Petrov Quiroga Rasmussen Sandoval Thorne Ueda Varga Winslow Yilmaz Zielinski""".split()  # noqa: SIM905
TITLES = ["Head of Operations", "IT Manager", "Finance Director", "Product Lead", "Procurement Manager", "COO"]
YEARLY_PRICE_OF_A_SEAT = {"Team": 180, "Pro": 320, "Enterprise": 500}
