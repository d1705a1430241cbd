"""The pages and their URLs."""

import streamlit as st

#: File stem, which is also the URL, to title and icon. The first page lives at `/`.
PAGES = {
    "upload": ("Upload", "upload_file"),
    "train": ("Train", "model_training"),
    "tree": ("Tree", "account_tree"),
    "impurity": ("Impurity", "functions"),
    "pruning": ("Pruning", "content_cut"),
    "compare": ("Compare", "leaderboard"),
    "trust": ("Trust", "verified"),
    "decide": ("Decide", "target"),
    "predict": ("Predict", "online_prediction"),
    "export": ("Export", "download"),
    "learn": ("Learn", "school"),
}


def link(stem: str, label: str) -> None:
    st.page_link(f"pages/{stem}.py", label=label, icon=f":material/{PAGES[stem][1]}:")
