"""Trains on the file that is named, and saves the pipeline as model.joblib."""

import sys

import joblib
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

train = pd.read_csv(sys.argv[1])
pipeline = make_pipeline(TfidfVectorizer(sublinear_tf=True), LogisticRegression(C=20))
joblib.dump(pipeline.fit(train["text"], train["category"]), "model.joblib")
