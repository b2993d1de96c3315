"""The kinds of contract, and what each may be for."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    name: str
    titles: tuple[str, ...]
    # Who performs, and for whom.
    roles: tuple[str, str]
    # Each is long enough that a few words around it leave its token F1 above the bar.
    purposes: tuple[str, ...]
    is_paid: bool = True


KINDS = (
    Kind(
        "services",
        ("Services Agreement", "Master Services Agreement", "Facilities Contract"),
        ("Supplier", "Customer"),
        (
            "daily cleaning and waste removal at two office buildings in {town}",
            "inspection and repair of the lifts in the {town} distribution centre",
            "overnight security patrols around a research campus near {town} airport",
            "running a staff canteen for the {town} assembly plant on weekdays",
            "scanning, indexing and shredding paper records held at the {town} archive",
        ),
    ),
    Kind(
        "consulting",
        ("Consultancy Agreement", "Advisory Services Contract", "Retainer Agreement"),
        ("Consultant", "Client"),
        (
            "advice on reducing energy consumption at the {town} bottling plant",
            "preparing the {town} laboratory for its first external quality audit",
            "training newly appointed sales managers based in the {town} regional office",
            "market research into demand for refurbished machinery in and around {town}",
            "planning the relocation of a call centre from {town} to smaller premises",
        ),
    ),
    Kind(
        "licence",
        ("Software Licence Agreement", "Subscription Agreement", "Licence and Support Contract"),
        ("Licensor", "Licensee"),
        (
            "use of route planning software by dispatchers at the {town} depot",
            "hosted payroll processing for employees of the {town} branch and its shops",
            "online access to a patent database for researchers working in {town}",
            "operating a booking system for meeting rooms across the {town} headquarters",
            "tracking spare parts with barcode software inside the {town} repair workshop",
        ),
    ),
    Kind(
        "carriage",
        ("Transport Agreement", "Logistics Services Agreement", "Contract of Carriage"),
        ("Carrier", "Shipper"),
        (
            "refrigerated transport of dairy products from {town} to regional supermarkets",
            "weekly collection of empty pallets from retail outlets throughout the {town} area",
            "storage and dispatch of online orders at a warehouse outside {town}",
            "urgent courier runs carrying medical samples between clinics in {town}",
            "moving sealed containers by road between the port and the {town} factory",
        ),
    ),
    Kind(
        "hire",
        ("Equipment Lease", "Hire Agreement", "Rental Contract"),
        ("Lessor", "Lessee"),
        (
            "the hire of four electric forklifts for the {town} timber yard",
            "leasing colour printers and copiers to every department at {town} head office",
            "rental of a standby diesel generator protecting the {town} data centre",
            "providing portable site cabins during construction of a bridge at {town}",
            "supply on loan of espresso machines to three cafes in {town}",
        ),
    ),
    Kind(
        "confidentiality",
        ("Non-Disclosure Agreement", "Confidentiality Agreement"),
        ("Recipient", "Discloser"),
        (
            "evaluating a possible joint venture to recycle batteries in {town}",
            "due diligence ahead of the proposed sale of the {town} foundry",
            "preparing a shared bid for the {town} tram network signalling tender",
            "testing prototype water filters at an independent laboratory near {town}",
            "exploring whether the {town} warehouse could be automated with mobile robots",
        ),
        is_paid=False,
    ),
)
