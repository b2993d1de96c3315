"""A folder of a user's own documents, with a small gold file for every test."""

import json

import openpyxl

from selftest.loaders.papers import pdf, saved, sheet

HANDBOOK = (
    "Parcels are kept for 14 days.\n\nThe depot is run by Mara Okoro.\n\nVans leave on Monday."
)
FILLER = "The parties met and noted the state of the works, and nothing was agreed.\n"
TEXTS = {
    "docs/a.txt": "Nordwerk GmbH\nInvoice R-17 of 13.03.2026\nTotal 1.234,50 EUR",
    "docs/b.txt": "Acme Ltd and Borel SA agree on a term of 12 months.",
    "docs/handbook.txt": HANDBOOK,
    "docs/long.txt": f"The fee is 40 euros.\n{FILLER * 1900}The fee is now 45 euros.",
    "docs/short.txt": "Notice is 30 days. Later: notice is now 60 days.",
    "docs/stock.csv": 'Item,Stock,,Price\n,North,South,\nBolt,4,,"1,20"\nNut,7,2,"0,35"\n',
    "invoices.csv": "file,Vendor name,invoice_date,total_amount,Cost centre\n"
    'docs/a.txt,Nordwerk GmbH,13.03.2026,"1.234,50",North\n'
    "docs/two.pdf,Acme Ltd,2026-04-02,80.25,East\n",
    "Contracts.TSV": "file\tparties\tterm_months\ndocs/b.txt\tAcme Ltd; Borel SA\t12\n",
    "questions.csv": "file,question,answer,passage\n"
    "docs/handbook.txt,How long are parcels kept?,14 days,1\n"
    "docs/handbook.txt,Who runs the depot?,Mara Okoro,\n"
    "docs/handbook.txt,What does a stamp cost?,,\n",
    "long_document.csv": "file,old_value,new_value\n"
    "docs/long.txt,40 euros,45 euros\ndocs/short.txt,30 days,60 days\n",
    "inbox-policy.csv": "field,label,meaning\n,,Go by the newest message.\n"
    "category,order,wants to buy\ncategory,complaint,is unhappy\ncategory,spam,sells something\n"
    "urgency,1,today\nurgency,2,later\n",
    "languages.csv": "item,language,text,category,question,answer,total_amount\n"
    "1,English,Two crates please,order,,,\n1,it,Due casse per favore,order,,,\n"
    "2,en,It came broken,complaint,,,\n2,it,È arrivato rotto,complaint,,,\n"
    '3,en,"Open at 9.\n\nRun by Ines.",,Who runs it?,Ines,\n'
    '3,de,"Ab 9 offen.\n\nInes leitet es.",,Wer leitet es?,Ines,\n'
    "4,en-GB,Total 12.50,,,,12.50\n4,Deutsch,Summe 12.50,,,,12.50\n",
    "scanned-invoices.csv": "file,total_amount,task\ndocs/two.pdf,80.25,credit-note\n"
    "img/pages.tiff,19.99,\n",
    "handwriting.csv": "file,text\nimg/1.png,Call Ines at 4\nimg\\2.png,Milk and eggs\n",
    "tables.csv": "file,table,header_rows\nimg/1.png,docs/stock.csv,2\n",
    "moderation-policy.csv": "label,meaning\nfine,it shows a product\nface,it shows a face\n",
    "moderation.csv": "file,label\nimg/1.png,Fine\nimg/2.png,face\n",
    "screenshots.csv": "file,question,answer\nimg/1.png,What is the title?,Train times for Monday\n"
    "img/1.png,Which tab is open?,Settings\n",
    "differences.csv": "before,after,thing,change,others\n"
    "img/1.png,img/2.png,mug,moved,lamp; book\nimg/2.png,img/3.png,lamp,Color,\n",
    "receipts.csv": "file,merchant,total\nimg/3.png,Corner Shop,4.20\n",
}
SIGHTINGS = [
    {"file": "img/1.png", "question": "What colour is the bar?", "answer": "black"},
    {"file": "img/1.png", "question": "What colour is the mug?", "answer": None},
    {"file": "img/2.png", "question": "Is there a dog in the image?", "answer": "no"},
]
EMAILS = [
    ["Text", "Category", "Urgency"],
    ["Two crates, today", "order", 1],
    ["It came broken", "Complaint", 2],
]


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def write_folder(folder):
    files = {name: text.encode() for name, text in TEXTS.items()}
    files |= {f"img/{n}.png": saved([sheet(n)], "png") for n in (1, 2, 3)}
    files |= {
        "img/pages.tiff": saved([sheet(4), sheet(5)], "tiff"),
        "docs/two.pdf": pdf([(["Acme Ltd", "2 April 2026"], 0), (["Total 80.25"], 90)]),
        "fabrication.jsonl": lines(SIGHTINGS).encode(),
    }
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    write_workbook(folder / "inbox.xlsx", EMAILS)
    return folder


def write_workbook(path, rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)
