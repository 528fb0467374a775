"""A user's file -> one checked table; tables back out to files."""

from sentivote.reviews.folders import review_files
from sentivote.reviews.gold import parse_labels, read_gold, read_labelled
from sentivote.reviews.languages import detect_languages
from sentivote.reviews.layout import Layout
from sentivote.reviews.reading import Reviews, iter_reviews, read_reviews
from sentivote.reviews.tables import Source, read_table
from sentivote.reviews.texts import as_written
from sentivote.reviews.votes import read_votes
from sentivote.reviews.writing import check_cells, check_output, table_writer, write_table
