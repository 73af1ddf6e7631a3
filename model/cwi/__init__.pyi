from .classifier import Classifier as Classifier
from .classifier import load_classifier as load_classifier
